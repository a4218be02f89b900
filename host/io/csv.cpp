#include "host/io/csv.hpp"

#include <algorithm>

namespace bitsieve::io {
namespace {

constexpr auto nowhere = std::string_view::npos;

/// Where the quote is that closes the one at `opening`.
std::size_t find_closing(std::string_view text, std::size_t opening) {
  std::size_t at = text.find('"', opening + 1);
  while (at != nowhere && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
  return at;
}

}  // namespace

FieldEnd take_field(std::string_view& text, char separator) {
  std::size_t at = separator == ' ' ? 0 : std::min(text.find_first_not_of(' '), text.size());
  std::string_view quoted;
  if (text.substr(at).starts_with('"')) {
    const std::size_t closing = find_closing(text, at);
    if (closing == nowhere) return FieldEnd::unclosed;
    quoted = text.substr(at, closing - at);
    at = closing + 1;
  }
  const auto* end = std::find_if(text.begin() + at, text.end(),
                                 [&](char c) { return c == separator || c == '\n'; });
  if (end == text.end()) return FieldEnd::unclosed;
  const std::string_view rest(text.begin() + at, end);
  const std::size_t more = rest.find_first_not_of(' ');
  const bool stray = more != nowhere && rest[more] != '\r' && quoted.find('\n') != nowhere;
  text = {end + 1, text.end()};
  return stray ? FieldEnd::stray : *end == '\n' ? FieldEnd::row : FieldEnd::separator;
}

std::string_view unquote(std::string_view field, KeySpellings& storage) {
  const std::size_t opening = field.find_first_not_of(' ');
  if (opening == nowhere || field[opening] != '"') return field;
  const std::size_t closing = find_closing(field, opening);
  if (closing != field.find_last_not_of(' ')) return field;
  const std::string_view inner = field.substr(opening + 1, closing - opening - 1);
  return inner.find('"') == nowhere ? inner : storage.undoubled(inner);
}

FieldIndex index_plainly(std::string_view text, char separator, IndexRoom::Arrays room) {
  FieldIndex index{.lines = static_cast<u64>(std::count(text.begin(), text.end(), '\n'))};
  u32 fields = 0;
  u32 rows = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const FieldEnd end = take_field(rest, separator);
    if (end == FieldEnd::unclosed || end == FieldEnd::stray) {
      index.last = end;
      break;
    }
    room.field_ends[fields++] = static_cast<u32>(text.size() - rest.size() - 1);
    if (end == FieldEnd::row) room.row_ends[rows++] = fields;
  }
  index.field_ends = {room.field_ends, fields};
  index.row_ends = {room.row_ends, rows};
  return index;
}

WholeParts find_whole_plainly(std::string_view text, char separator) {
  WholeParts whole;
  for (std::string_view rest = text; !rest.empty();) {
    const FieldEnd end = take_field(rest, separator);
    if (end == FieldEnd::unclosed) break;
    whole.fields = text.size() - rest.size();
    if (end != FieldEnd::separator) whole.rows = whole.fields;
  }
  return whole;
}

}  // namespace bitsieve::io
