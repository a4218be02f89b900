// Picking lines by their keys. Lines come out in their order, each ending in "\n", and as soon as
// they have come in. Blank lines are no keys, and never come out. A table's header comes out
// once, and its rows with nothing in the key's column are no repeats and match nothing.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "bitsieve/execution.hpp"
#include "bitsieve/files.hpp"
#include "bitsieve/types.hpp"

namespace bitsieve {

struct DedupJob {
  Input input{};
  Output output{};
};

/// Writes the first line with each key. Exact.
Report dedup_files(const DedupJob& job, const Execution& execution = {});

/// A Bloom filter file that remembers keys from run to run.
struct SeenFilter {
  std::string path{};
  /// These two apply to a filter that does not exist yet; by default 1e6 and 1e-4.
  std::optional<std::uint64_t> capacity{};
  std::optional<double> rate{};
  std::chrono::duration<double> save_interval{30};
  /// Once this turns true, the job saves and returns. A signal handler may set it.
  const std::atomic<bool>* stop = nullptr;
};

/// Writes the lines whose key the filter has not seen, and so drops new lines at the filter's
/// false-positive rate. The file never records a line that was not delivered.
Report dedup_files(const DedupJob& job, const SeenFilter& seen, const Execution& execution = {});

struct MatchJob {
  std::string list{};  ///< a plain list, a table, a .npy or Roaring file, or a Bloom filter
  std::optional<std::string> except{};
  Input input{};
  Output output{};
  bool invert = false;
  bool count_only = false;  ///< write the number of lines instead of the lines
  std::optional<Format> list_format{};
  /// For both lists. By default, a list is a table only if its header names the input's column.
  std::optional<Column> list_column{};
};

/// Writes the lines whose key is in `list` and not in `except`.
Report match_files(const MatchJob& job, const Execution& execution = {});

}  // namespace bitsieve
