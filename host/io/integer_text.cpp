#include "host/io/integer_text.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "host/io/ipv4.hpp"
#include "host/io/line_reader.hpp"
#include "host/io/phone.hpp"
#include "kernels/core/range.hpp"

namespace bitsieve::io {
namespace {

constexpr std::string_view digits = "0123456789";

bool has_only(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

bool has_any(std::string_view text, std::string_view characters) {
  return text.find_first_of(characters) != std::string_view::npos;
}

/// Dataframes and spreadsheets write whole numbers as "123.0" or "123.00". With three zeros it
/// could be a thousand, and with more than 15 digits a double may have rounded it.
std::string_view without_zero_fraction(std::string_view number) {
  constexpr std::size_t exact_digits = 15;
  const std::size_t point = number.find('.');
  if (point > exact_digits) return number;
  const std::string_view fraction = number.substr(point);
  return fraction == ".0" || fraction == ".00" ? number.substr(0, point) : number;
}

/// What is wrong with text that is no number of any kind, if it is something well known.
std::string_view explain_any(std::string_view text) {
  if (std::any_of(text.begin(), text.end(),
                  [](u8 c) { return c < ' ' && c != '\t' && c != '\n' && c != '\r'; })) {
    return "is not text; name a binary format with --from, and save UTF-16 with a byte order mark";
  }
  if (is_missing_value(text)) return "marks a missing value, and is no key";
  if ((text.size() > 2 && has_only(text, "-+=|")) || text.ends_with(" rows)"))
    return "belongs to a table that was drawn for reading; export it as CSV";
  if (!has_any(text, digits)) return {};
  if (has_any(text, "eE") && has_only(text, "0123456789.,+-eE")) {
    return "is in scientific notation, so digits were lost; export the column again as text";
  }
  if (has_any(text, ",;\t")) {
    return "could be a list (--sep), a row of a table (--column) or one number with separators, "
           "which must be removed";
  }
  return {};
}

std::string_view explain_integer(std::string_view text) {
  if (has_only(text, "0123456789.+-") && std::count(text.begin(), text.end(), '.') == 1) {
    return "is not an integer, or may have been rounded or grouped: it has a decimal point";
  }
  if (parse_ipv4(text).value) return "is not an integer; addresses take --type ipv4";
  if (parse_phone(text).value) return "is not an integer; phone numbers take --type phone";
  return "is not an integer";
}

ParsedLine parse_integer(std::string_view text, Notation notation) {
  const bool minus = text.front() == '-';
  const bool plus = text.front() == '+';
  const std::string_view number = without_zero_fraction(text.substr(minus || plus ? 1 : 0));

  u64 magnitude = 0;
  const auto [end, error] = std::from_chars(number.begin(), number.end(), magnitude);
  if (number.empty() || end != number.end()) return {.problem = explain_integer(text)};
  if (notation == Notation::bare_integer &&
      (plus || (number.size() > 1 && number.front() == '0'))) {
    return {
        .problem =
            "is ambiguous: --type phone keeps its leading \"0\" or \"+\", and --type int drops it"};
  }
  if (error != std::errc() || (minus && magnitude > core::sign_bit<u64>)) {
    return {.problem = "does not fit in 64 bits"};
  }
  return {minus ? -magnitude : magnitude,
          {minus && magnitude != 0, !minus && magnitude >= core::sign_bit<u64>}};
}

}  // namespace

std::string_view strip(std::string_view line) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  if (!line.empty() && is_digit(line.front()) && is_digit(line.back())) return line;
  line = trim(line);
  // The empty cells that a spreadsheet exports beside a column.
  line = trim(line.substr(0, line.find_last_not_of(",;") + 1));
  // A formula is how exports keep a spreadsheet from dropping leading zeros.
  if (line.starts_with("=\"") && line.ends_with('"')) line.remove_prefix(1);
  const bool quoted = line.size() >= 2 && line.front() == '"' && line.back() == '"';
  return quoted ? trim(line.substr(1, line.size() - 2)) : line;
}

bool is_missing_value(std::string_view text) {
  constexpr std::array<std::string_view, 19> markers{
      "null", "(null)",    "none", "nil",  "na",      "n/a",   "<na>",    "nan",    "nat",  "inf",
      "-inf", "undefined", "\\n",  "#n/a", "#value!", "#ref!", "#div/0!", "#name?", "#num!"};
  return std::any_of(markers.begin(), markers.end(), [&](std::string_view marker) {
    return marker.size() == text.size() &&
           strncasecmp(marker.data(), text.data(), text.size()) == 0;
  });
}

ParsedLine parse_line(std::string_view line, Notation notation) {
  const std::string_view text = strip(line);
  if (text.empty()) return {};
  const ParsedLine parsed = notation == Notation::phone  ? parse_phone(text)
                            : notation == Notation::ipv4 ? parse_ipv4(text)
                                                         : parse_integer(text, notation);
  const std::string_view known_cause = parsed.value ? "" : explain_any(text);
  return known_cause.empty() ? parsed : ParsedLine{.problem = known_cause};
}

std::optional<ParsedText> parse_plainly(std::string_view text, Notation notation, u64* keys) {
  ParsedText parsed;
  for (; !text.empty(); ++parsed.lines) {
    const ParsedLine line = parse_line(take_line(text), notation);
    if (!line.problem.empty()) return std::nullopt;
    if (line.value) keys[parsed.keys++] = *line.value;
    parsed.signs.include(line.signs);
  }
  return parsed;
}

std::string_view print_plainly(std::span<const u64> keys, std::span<const u64> counts,
                               bool is_signed, Buffer<char>& scratch, Notation notation) {
  const std::span<char> text = scratch.take((keys.size() + counts.size()) * longest_field);
  char* out = text.data();
  char* const limit = out + text.size();
  for (std::size_t i = 0; i < keys.size(); ++i) {
    out = notation == Notation::phone  ? print_phone(keys[i], out)
          : notation == Notation::ipv4 ? print_ipv4(keys[i], out)
          : is_signed                  ? std::to_chars(out, limit, static_cast<i64>(keys[i])).ptr
                                       : std::to_chars(out, limit, keys[i]).ptr;
    if (!counts.empty()) {
      *out++ = '\t';
      out = std::to_chars(out, limit, counts[i]).ptr;
    }
    *out++ = '\n';
  }
  return {text.data(), out};
}

}  // namespace bitsieve::io
