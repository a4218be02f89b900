#include "host/io/phone.hpp"

#include <algorithm>
#include <charconv>

namespace bitsieve::io {
namespace {

/// The length of the space, dash or direction mark that editors and address books put in.
std::size_t unicode_filler(std::string_view text) {
  if (text.starts_with("\u00a0")) return 2;
  // NOLINTBEGIN(misc-misleading-bidirectional)
  const std::string_view character = text.substr(0, 3);
  const auto within = [&](std::string_view first, std::string_view last) {
    return character.size() == 3 && character >= first && character <= last;
  };
  const bool filler = within("\xe2\x80\x80", "\xe2\x80\x95") ||  // U+2000 to U+2015
                      within("\xe2\x80\xaa", "\xe2\x80\xaf") ||  // U+202A to U+202F
                      character == "\u2212";
  // NOLINTEND(misc-misleading-bidirectional)
  return filler ? 3 : 0;
}

/// Dataframes write 5550100 as "5550100.0", where dropping the dot would add a digit.
bool may_be_decimal(std::string_view text) {
  const std::size_t point = text.find_first_not_of("+0123456789");
  return point != std::string_view::npos &&
         (text.substr(point) == ".0" || text.substr(point) == ".00");
}

}  // namespace

ParsedLine parse_phone(std::string_view text) {
  if (text.starts_with('\'')) text.remove_prefix(1);  // marks text in a spreadsheet
  constexpr ParsedLine not_a_number{.problem = "is not a phone number"};
  bool plus = false;
  std::size_t length = 0;
  u64 digits = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c >= '0' && c <= '9') {
      digits = 10 * digits + static_cast<u64>(c - '0');
      ++length;
    } else if (c == '+' && !plus && length == 0) {
      plus = true;
    } else if (c != ' ' && c != '-' && c != '.' && c != '(' && c != ')' && c != '[' && c != ']') {
      if (c == '/') return {.problem = "has a slash, which may part two numbers; replace it"};
      const std::size_t filler = unicode_filler(text.substr(i));
      if (filler == 0) return not_a_number;
      i += filler - 1;
    }
  }
  if (length == 0) return not_a_number;
  if (length > max_phone_digits)
    return {.problem = "has more than the 17 digits that a phone number may have"};
  if (text.back() == '0' && may_be_decimal(text)) {
    return {.problem =
                "was saved as a decimal number, so a leading \"0\" or \"+\" may be lost; export "
                "the column again as text"};
  }
  return {phone_key(plus, length, digits)};
}

char* print_phone(u64 key, char* out) {
  if (key >= phone_plus) *out++ = '+';
  key %= phone_plus;
  std::size_t length = 1;
  while (length < max_phone_digits && key >= shorter_phones[length + 1]) ++length;
  std::array<char, 20> digits;
  char* const end = std::to_chars(digits.begin(), digits.end(), key - shorter_phones[length]).ptr;
  return std::copy(
      digits.data(), end,
      std::fill_n(out, static_cast<std::ptrdiff_t>(length) - (end - digits.data()), '0'));
}

}  // namespace bitsieve::io
