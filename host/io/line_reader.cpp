#include "host/io/line_reader.hpp"

#include <algorithm>

namespace bitsieve::io {
namespace {

/// Read, parsed and partitioned without leaving the L2 cache.
constexpr std::size_t chunk_bytes = std::size_t{256} << 10;

/// The length of the whole lines, given that none ends before `from`. A final "\r" does not count,
/// because its "\n" may be on the way.
std::size_t whole_lines(std::string_view text, std::size_t from) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  const std::size_t last = text.substr(from).find_last_of("\r\n");
  return last == std::string_view::npos ? 0 : from + last + 1;
}

}  // namespace

bool LineReader::read(Chunk& chunk) {
  char* text = nullptr;
  std::size_t size = 0;
  std::size_t capacity = 0;
  std::size_t end = 0;
  while (end == 0 && !stopped_ && size <= max_line_bytes + 1) {
    if (size == capacity) {
      if (text != nullptr) unfinished_.assign(text, size);
      capacity = std::max(chunk_bytes, 2 * unfinished_.size());
      text = chunk.storage.take(capacity + 1 + 2 * chunk_padding).data() + chunk_padding;
      size = unfinished_.copy(text, capacity);
    }
    const std::size_t count = source_.read_some({text + size, capacity - size});
    stopped_ = count == 0;
    end = whole_lines({text, size + count}, size > 0 ? size - 1 : 0);
    size += count;
  }
  if (size == 0) return false;

  const std::string_view bytes(text, size);
  chunk.overlong = size > max_line_bytes && bytes.find_first_of("\r\n") > max_line_bytes;
  stopped_ = stopped_ || chunk.overlong;
  if (end == 0 || chunk.overlong) end = size;
  unfinished_ = bytes.substr(end);
  if (text[end - 1] != '\n') text[end++] = '\n';
  std::fill_n(text - chunk_padding, chunk_padding, '\n');
  std::fill_n(text + end, chunk_padding, '\n');
  chunk.text = {text, end};
  return true;
}

std::string_view take_line(std::string_view& text) {
  const auto* end =
      std::find_if(text.begin(), text.end(), [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view line(text.begin(), end);
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

}  // namespace bitsieve::io
