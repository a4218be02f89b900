// How jobs name their input and output.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bitsieve {

/// The raw formats are little-endian values with no header.
enum class Format { text, npy, uint32, uint64, int32, int64 };

enum class KeyType {
  integer,  ///< any int64 or uint64
  text,     ///< a line's bytes, without its line end
  email,  ///< trimmed and case-folded; a list entry with no "@" covers a domain and its subdomains
};

/// As `--type` takes it.
std::string_view name_of(KeyType type);

struct Input {
  std::vector<std::string> paths{};  ///< none, or "-", is standard input
  std::optional<Format> format{};    ///< by default, each file's ending or magic number decides
  /// Naming `integer` says that "0123" and "+123" mean 123, which is otherwise refused as
  /// ambiguous.
  std::optional<KeyType> type{};
};

/// A regular file is replaced only when the result is complete, so it may also be an input.
struct Output {
  std::string path = "-";          ///< "-" is standard output
  std::optional<Format> format{};  ///< by default, the ending decides
};

/// Writes a short result in the same safe way as the jobs write theirs.
void write_text(const Output& output, std::string_view text);

}  // namespace bitsieve
