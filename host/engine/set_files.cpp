#include "host/engine/set_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bitsieve/set.hpp"
#include "host/engine/progress_sink.hpp"
#include "host/engine/run.hpp"
#include "host/io/file_lock.hpp"
#include "host/io/integer_writer.hpp"
#include "host/io/roaring.hpp"

namespace bitsieve {
namespace engine {

std::unique_ptr<Set> read_set(io::FormattedSource& file, io::IntegerReader& reader,
                              Backend& backend) {
  reader.forget_signs();
  if (io::is_roaring(file.format())) return backend.make_set(reader.read_set(file));
  const std::unique_ptr<Tally> tally = backend.make_tally(core::Depth::seen);
  reader.read(file, {.in_parallel = [&](auto keys) { tally->add(keys); }});
  return tally->to_set(reader.facts().signs.negative);
}

CombinedFiles read_combined(SetOperation operation, const Input& input, Backend& backend,
                            const Execution& execution) {
  check_numeric(input, "in a set");
  const std::vector<std::string> paths = io::input_paths(input);
  if (std::count(paths.begin(), paths.end(), "-") > 1)
    throw UsageError("standard input can hold only one of the sets");
  io::IntegerReader reader({input, input.type.value_or(KeyType::integer), text_path(execution)},
                           {io::input_bytes(input), execution});

  // Only sets of like size are joined, so that many files are not each added to one large set.
  // The first stays apart, since `set_minus` takes the union of the others from it.
  const SetOperation joining =
      operation == SetOperation::set_minus ? SetOperation::set_or : operation;
  std::vector<std::unique_ptr<Set>> stack;
  const auto join_top = [&] {
    update(stack[stack.size() - 2], stack.size() == 2 ? operation : joining, *stack.back());
    stack.pop_back();
  };
  const auto bytes_at = [&](std::size_t depth) {
    return stack[stack.size() - depth]->facts().extent.bytes();
  };
  for (const std::string& path : paths) {
    io::FormattedSource file(path, input.format);
    stack.push_back(read_set(file, reader, backend));
    while (stack.size() > 1 &&
           (operation == SetOperation::set_and || 2 * bytes_at(1) >= bytes_at(2)))
      join_top();
  }
  while (stack.size() > 1) join_top();
  return {std::move(stack.front()), reader.facts()};
}

io::Signs signs_of(const Set& set) {
  const SetFacts facts = set.facts();
  return {facts.first_slice < 0,
          facts.last_slice >= core::slice_number(core::sign_bit<u64>, false)};
}

void write_set(const Set& set, io::OutputFile& file, Format format, io::Notation notation,
               std::optional<io::BinaryType> npy_type, const Execution& execution) {
  if (io::is_roaring(format)) {
    io::write_roaring(set.view(), format, file);
    return file.commit();
  }
  const io::Signs signs = signs_of(set);
  if (signs.conflict()) throw Error(fmt::format("{}, and the result has both", io::no_common_type));
  const u64 size = set.facts().size;
  io::IntegerWriter writer(file, format, {signs, npy_type, size, notation}, text_path(execution));
  ProgressSink sink(writer, size, execution);
  set.write(sink);
  writer.commit();
}

}  // namespace engine

namespace {

/// A set file stays one when keys are added to it or deleted from it, whatever its name.
Format result_format(const SetJob& job, bool replaces_input) {
  if (replaces_input && !job.output.format && !io::format_named(job.output.path)) {
    const Format held = io::FormattedSource(job.output.path, job.input.format).format();
    if (io::is_roaring(held)) return held;
  }
  return io::output_format(job.output, job.input.type);
}

}  // namespace

Report combine_files(const SetJob& job, const Execution& execution) {
  if (job.count_only && io::output_format(job.output) != Format::text)
    throw UsageError("a count can only be written as text");
  const bool replaces_input =
      io::find_regular_target(job.output.path) && io::is_an_input(job.output.path, job.input);
  return engine::run_job(execution, [&](engine::Run& run) {
    // Otherwise the later of two jobs would undo the other's change.
    std::optional<io::FileLock> lock;
    if (replaces_input) lock.emplace(job.output.path, execution);
    const Format format = result_format(job, replaces_input);
    io::OutputFile file(job.output.path, io::durability_for(job.output, job.input));

    const auto [set, facts] =
        engine::read_combined(job.operation, job.input, *run.backend, execution);
    run.watch.lap("read and combine");
    if (job.count_only) {
      file.write(fmt::format("{}\n", set->facts().size));
      file.commit();
    } else {
      engine::write_set(*set, file, format, io::notation_of(job.input.type), facts.given_type,
                        execution);
    }
    run.watch.lap("write");
    const SetExtent extent = set->facts().extent;
    run.report.plan =
        fmt::format("sliced bitmap (slices: {}, bytes: {})", extent.slices, extent.bytes());
  });
}

}  // namespace bitsieve
