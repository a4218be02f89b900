// Cutting a source into chunks of whole lines, which threads can work on apart.
#pragma once

#include <string>
#include <string_view>

#include "host/io/source.hpp"
#include "kernels/support/buffer.hpp"

namespace bitsieve::io {

/// A chunk has this many readable "\n" before and after it, so that vector loads need no checks.
inline constexpr std::size_t chunk_padding = 128;

inline constexpr std::size_t max_line_bytes = std::size_t{16} << 20;

inline constexpr std::string_view utf8_bom = "\xef\xbb\xbf";

struct Chunk {
  Buffer<char> storage;
  std::string_view text;  ///< whole lines, the last of them ending in "\n"
  bool overlong = false;  ///< `text` is only the start of a line past `max_line_bytes`
};

class LineReader {
 public:
  explicit LineReader(Source& source) : source_(source) {}

  /// Returns the lines that have arrived as soon as there are any, and false at the end. It never
  /// waits long, and gives an empty chunk instead. In a file with no "\n" at all, "\r" ends a line.
  bool read(Chunk& chunk);

 private:
  Source& source_;
  std::string unfinished_;
  bool stopped_ = false;
  bool has_newlines_ = false;
  bool ends_with_returns_ = false;
};

/// The message about an overlong chunk.
std::string describe_overlong(const Chunk& chunk);

/// Removes the first line from `text` and returns it. A line ends with "\n", "\r\n" or "\r".
std::string_view take_line(std::string_view& text);

/// Without the spaces, tabs and byte order marks around it.
std::string_view trim(std::string_view text);

}  // namespace bitsieve::io
