// Building, extending and merging filter files.
#include <fmt/format.h>

#include <algorithm>

#include "host/engine/filter_sizing.hpp"
#include "host/engine/hash_spool.hpp"
#include "host/engine/key_list.hpp"
#include "host/engine/run.hpp"
#include "host/io/file_lock.hpp"
#include "host/io/integer_reader.hpp"
#include "host/io/output_file.hpp"

namespace bitsieve {
namespace {

/// Passes the input's keys to `consume(keys, with_domains)`, in order.
template <class Consume>
void read_filter_keys(const Input& input, const FilterSpec& spec, Backend& backend,
                      const Execution& execution, const Consume& consume) {
  if (io::is_numeric(spec.type)) {
    Input typed = input;
    if (spec.type != KeyType::integer) typed.type = spec.type;
    const auto pass = [&](std::span<const u64> keys, io::Signs signs) {
      const std::span as_signed(reinterpret_cast<const i64*>(keys.data()), keys.size());
      consume(signs.negative ? FilterKeys(as_signed) : FilterKeys(keys), false);
    };
    io::read_integers(typed, engine::text_path(execution), execution, {.in_order = pass});
    return;
  }
  struct Item : io::KeyedLines {
    engine::HashedKeys hashed;
  };
  io::read_keyed_lines<Item>(input, {input, spec.type, engine::text_path(execution)}, execution,
                             in_parallel([&](Item& item) {
                               item.hashed.assign(item.keys, spec.type, spec.rate, backend);
                             }),
                             in_order([&](const Item& item) {
                               consume(item.hashed.hashes(), item.hashed.has_domains());
                             }));
}

void add_input(engine::Filter& filter, const Input& input, engine::Run& run,
               const Execution& execution) {
  read_filter_keys(input, FilterSpec(filter.spec()), *run.backend, execution,
                   [&](FilterKeys keys, bool with_domains) { filter.add(keys, with_domains); });
  run.watch.lap("read and add");
}

engine::Filter build_to_size(const BuildFilterJob& job, FilterSpec spec, engine::Run& run,
                             const Execution& execution) {
  const auto target = io::find_regular_target(job.path);
  engine::HashSpool spool(job.temp_dir ? std::filesystem::path(*job.temp_dir)
                          : target     ? io::folder_of(*target)
                                       : std::filesystem::temp_directory_path());
  bool has_domains = false;
  std::vector<core::Hash> hashes;
  read_filter_keys(job.input, spec, *run.backend, execution,
                   [&](FilterKeys keys, bool with_domains) {
                     hashes.resize(size_of(keys));
                     std::visit(
                         [&](auto span) {
                           std::transform(span.begin(), span.end(), hashes.begin(),
                                          [](auto key) { return core::hash_of(key); });
                         },
                         keys);
                     spool.add(hashes);
                     has_domains = has_domains || with_domains;
                   });
  run.watch.lap("read and count");

  spec.capacity = spool.capacity_needed();
  engine::Filter filter(spec, run.backend);
  spool.replay([&](std::span<const core::Hash> batch) { filter.add(batch, has_domains); });
  run.watch.lap("add");
  return filter;
}

/// A pipe's first bytes cannot be looked at and then read again.
KeyType implied_type(const Input& input) {
  const auto is_binary = [&](const std::string& path) {
    const bool can_look = std::filesystem::is_regular_file(path) && !input.format;
    const auto format = can_look       ? io::FormattedSource(path, {}).format()
                        : input.format ? input.format
                                       : io::format_named(path);
    return format.value_or(Format::text) != Format::text;
  };
  const std::vector<std::string> paths = io::input_paths(input);
  return input.type.value_or(std::any_of(paths.begin(), paths.end(), is_binary) ? KeyType::integer
                                                                                : KeyType::text);
}

void save(const engine::Filter& filter, const std::string& path, engine::Run& run) {
  filter.save(path);
  run.watch.lap("save");
  run.report.plan = filter.describe();
}

void check_mergeable(const io::FilterHeader& first, const io::FilterHeader& other,
                     std::string_view names) {
  const auto refuse = [&](std::string_view what, const auto& one, const auto& another) {
    throw Error(
        fmt::format("cannot merge {}: they differ in {}, {} and {}", names, what, one, another));
  };
  const FilterSpec& a = first.spec;
  const FilterSpec& b = other.spec;
  if (a.type != b.type) refuse("key type", name_of(a.type), name_of(b.type));
  if (a.capacity != b.capacity) refuse("size, by their capacity", a.capacity, b.capacity);
  if (a.rate != b.rate) refuse("size, by their false-positive rate", a.rate, b.rate);
  for (std::size_t i = 0; i < std::min(first.layers.size(), other.layers.size()); ++i) {
    const core::BloomShape one = first.layers[i].shape;
    const core::BloomShape another = other.layers[i].shape;
    if (one != another) refuse("size, by a layer's bytes", one.bytes(), another.bytes());
  }
}

void merge_into(io::FilterImage& merged, io::FilterImage other) {
  merged.header.has_domains = merged.header.has_domains || other.header.has_domains;
  for (std::size_t i = 0; i < other.header.layers.size(); ++i) {
    if (i == merged.header.layers.size()) {
      merged.header.layers.push_back(other.header.layers[i]);
      merged.sectors.push_back(std::move(other.sectors[i]));
      continue;
    }
    io::LayerHeader& layer = merged.header.layers[i];
    layer.keys += other.header.layers[i].keys;
    const core::Sector* from = other.sectors[i].data();
    for (core::Sector& sector : std::span(merged.sectors[i].data(), layer.shape.sectors())) {
      for (u32 word = 0; word < core::sector_words; ++word) sector.words[word] |= from->words[word];
      ++from;
    }
  }
}

/// Bits cannot be moved to a larger filter, so a layer that is too full cannot be mended by
/// growing.
void check_promise(io::FilterImage& merged) {
  for (std::size_t i = 0; i < merged.header.layers.size(); ++i) {
    io::LayerHeader& layer = merged.header.layers[i];
    if (layer.keys <= layer.capacity) continue;
    const engine::LayerCensus census =
        engine::take_census(layer.shape, {merged.sectors[i].data(), layer.shape.sectors()});
    if (census.rate > engine::allowed_rate(merged.header.spec, i)) {
      throw Error(fmt::format(
          "cannot merge: about {} keys would exceed a capacity of {}, and break the false-positive "
          "rate; build the filters with a capacity for all of their keys",
          census.keys, layer.capacity));
    }
    layer.keys = std::min(census.most_keys, layer.capacity);
  }
}

}  // namespace

Report build_filter(const BuildFilterJob& job, const Execution& execution) {
  const FilterSpec spec{implied_type(job.input), job.capacity.value_or(1), job.rate};
  engine::check_spec(spec);
  if (io::is_an_input(job.path, job.input))
    throw UsageError("the filter would replace one of its own inputs");
  return engine::run_job(execution, [&](engine::Run& run) {
    if (io::find_regular_target(job.path)) io::check_replaceable(job.path);
    engine::Filter filter =
        job.capacity ? engine::Filter(spec, run.backend) : build_to_size(job, spec, run, execution);
    if (job.capacity) add_input(filter, job.input, run, execution);
    const io::FileLock lock(job.path, execution);
    save(filter, job.path, run);
  });
}

Report add_to_filter(const std::string& path, const Input& input, const Execution& execution) {
  io::check_replaceable(path);
  return engine::run_job(execution, [&](engine::Run& run) {
    const io::FileLock lock(path, execution);
    io::Source source(path);
    engine::Filter filter(io::read_filter(source), run.backend);
    engine::check_key_type(path, filter.spec().type, input.type.value_or(filter.spec().type));
    run.watch.lap("open the filter");
    add_input(filter, input, run, execution);
    save(filter, path, run);
  });
}

Report merge_filters(const std::vector<std::string>& paths, const std::string& output,
                     const Execution& execution) {
  if (paths.empty()) throw UsageError("there are no filters to merge");
  return engine::run_job(execution, [&](engine::Run& run) {
    const io::FileLock lock(output, execution);
    std::optional<io::FilterImage> merged;
    for (const std::string& path : paths) {
      io::Source source(path);
      io::FilterImage image = io::read_filter(source);
      if (merged) {
        check_mergeable(merged->header, image.header,
                        fmt::format("{} and {}", paths.front(), path));
        merge_into(*merged, std::move(image));
      } else {
        merged = std::move(image);
      }
    }
    check_promise(*merged);
    run.watch.lap("read and merge");
    save(engine::Filter(std::move(*merged), run.backend), output, run);
  });
}

}  // namespace bitsieve
