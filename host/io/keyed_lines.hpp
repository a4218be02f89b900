// Reading lines together with their keys.
#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "bitsieve/execution.hpp"
#include "host/io/heading.hpp"
#include "host/io/integer_text.hpp"
#include "host/io/keys.hpp"
#include "host/io/line_reader.hpp"
#include "host/io/read_progress.hpp"
#include "kernels/support/pipeline.hpp"

namespace bitsieve::io {

/// The base of the items that `read_keyed_lines` passes along. While the input is silent, items
/// with no lines come several times a second.
struct KeyedLines {
  /// Those that are not blank, without their line ends.
  std::vector<std::string_view> lines;
  std::span<const std::string_view> keys;

  [[nodiscard]] std::size_t bytes() const { return chunk_.text.size(); }

  /// The lines from `first` on whose flag is `wanted`, each with its "\n". Lasts until the next
  /// call.
  std::string_view gather(std::size_t first, std::span<const u8> flags, u8 wanted);

 private:
  friend class KeyedLineReader;
  Chunk chunk_;
  std::vector<std::string_view> spelled_;
  KeySpellings spellings_;
  u64 line_count_ = 0;  ///< blank lines and headings too; up to the bad line, if there is one
  std::string problem_;
  Buffer<char> gathered_;
};

struct LineRules {
  KeyType type = KeyType::text;
  Prefixes prefixes = Prefixes::ambiguous;
  const std::atomic<bool>* stop = nullptr;  ///< ends the reading early
};

/// The steps of reading one source.
class KeyedLineReader {
 public:
  KeyedLineReader(Source& source, const LineRules& rules)
      : source_(source), lines_(source), rules_(rules) {}

  bool load(KeyedLines& item);
  /// The only step that can run on many items at once.
  void split(KeyedLines& item) const;
  /// Lets the lines before the first bad one through, and none after it.
  void check(KeyedLines& item);
  /// Throws if there was a bad line.
  void finish(const Execution& execution) const;

 private:
  void split_integers(KeyedLines& item) const;

  Source& source_;
  LineReader lines_;
  LineRules rules_;
  Heading heading_;
  bool started_ = false;
  u64 line_ = 1;
  std::string error_;
  std::atomic<bool> failed_ = false;
};

/// Runs the stages on each chunk of lines of the source. Items derive from KeyedLines.
template <class Item, class... Stages>
void read_keyed_lines(Source& source, const LineRules& rules, ReadProgress& progress,
                      const Stages&... stages) {
  KeyedLineReader reader(source, rules);
  const auto load = [&](Item& item) {
    progress.report(source);
    return reader.load(item);
  };
  run_pipeline<Item>(load, in_parallel([&](Item& item) { reader.split(item); }),
                     in_order([&](Item& item) { reader.check(item); }), stages...);
  reader.finish(progress.execution());
  progress.finish(source);
}

template <class Item, class... Stages>
void read_keyed_lines(const Input& input, const LineRules& rules, const Execution& execution,
                      const Stages&... stages) {
  ReadProgress progress(input_bytes(input), execution);
  for (const std::string& path : input_paths(input)) {
    if (rules.stop != nullptr && *rules.stop) return;
    Source source(path);
    read_keyed_lines<Item>(source, rules, progress, stages...);
  }
}

}  // namespace bitsieve::io
