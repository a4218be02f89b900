#include <fmt/format.h>

#include <algorithm>

#include "bitsieve/lines.hpp"
#include "host/engine/key_list.hpp"
#include "host/engine/run.hpp"
#include "host/io/output_file.hpp"

namespace bitsieve {
namespace {

struct Item : io::KeyedLines {
  engine::KeyList::Scratch scratch;
  std::vector<u8> matched;
  std::vector<std::string_view> suspects;
  std::vector<u8> excepted;
  std::string_view text;
};

/// Only the keys that matched are looked up, and those are often few.
void clear_exceptions(Item& item, const engine::KeyList& except) {
  item.suspects.clear();
  for (std::size_t i = 0; i < item.keys.size(); ++i) {
    if (item.matched[i] != 0) item.suspects.push_back(item.keys[i]);
  }
  item.excepted.resize(item.suspects.size());
  except.covers(item.suspects, item.excepted, item.scratch);
  auto excepted = item.excepted.begin();
  for (u8& matched : item.matched) {
    if (matched != 0) matched = 1 - *excepted++;
  }
}

void check_standard_input(const MatchJob& job) {
  const std::vector<std::string> paths = io::input_paths(job.input);
  const bool lines = std::find(paths.begin(), paths.end(), "-") != paths.end();
  if (int{lines} + int{job.list == "-"} + int{job.except == "-"} > 1) {
    throw UsageError("standard input can hold only one of the list, the exceptions and the lines");
  }
}

}  // namespace

Report match_files(const MatchJob& job, const Execution& execution) {
  check_standard_input(job);
  return engine::run_job(execution, [&](engine::Run& run) {
    io::OutputFile file(job.output.path, io::durability_for(job.output, job.input));
    engine::ListFile list_file(job.list, job.list_format, run.backend);
    std::optional<engine::ListFile> except_file;
    if (job.except) except_file.emplace(*job.except, std::nullopt, run.backend);

    if (except_file && except_file->is_filter() && execution.on_notice) {
      execution.on_notice(fmt::format(
          "{} is a Bloom filter, so its false positives are excepted too", *job.except));
    }

    const KeyType implied = list_file.type().value_or(
        except_file ? except_file->type().value_or(KeyType::text) : KeyType::text);
    const io::TextRules rules =
        engine::line_rules(job.input, job.input.type.value_or(implied), execution);
    const engine::KeyList& list = list_file.load(rules, job.list_column, execution);
    const engine::KeyList* except =
        except_file ? &except_file->load(rules, job.list_column, execution) : nullptr;
    if (!list_file.is_filter() && !io::is_numeric(rules.type)) run.note_cpu_only();
    run.report.plan = list.describe() + (except != nullptr ? ", except " + except->describe() : "");
    run.watch.lap("load the list");

    const u8 wanted = job.invert ? 0 : 1;
    const auto keyless = job.invert ? Item::Keyless::kept : Item::Keyless::dropped;
    const auto look_up = [&](Item& item) {
      item.matched.resize(item.keys.size());
      list.covers(item.keys, item.matched, item.scratch);
      if (except != nullptr) clear_exceptions(item, *except);
      if (!job.count_only) item.text = item.gather(0, item.matched, wanted, keyless);
    };
    u64 count = 0;
    const auto write = [&](const Item& item) {
      count += static_cast<u64>(std::count(item.matched.begin(), item.matched.end(), wanted));
      if (job.invert) count += item.keyless_rows();
      if (job.count_only) return;
      file.write(item.header);
      file.write(item.text);
    };
    io::read_keyed_lines<Item>(job.input, rules, execution, in_parallel(look_up), in_order(write));
    if (job.count_only) file.write(fmt::format("{}\n", count));
    file.commit();
    run.watch.lap("match");
  });
}

}  // namespace bitsieve
