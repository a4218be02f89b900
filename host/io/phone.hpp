// Phone numbers as bitmap keys. Filter files store hashes of these keys, so they cannot change.
#pragma once

#include <array>
#include <string_view>

#include "host/io/integer_text.hpp"

namespace bitsieve::io {

inline constexpr std::size_t max_phone_digits = 17;
inline constexpr u64 phone_plus = u64{1} << 57;

/// For each length, how many numbers are shorter.
inline constexpr auto shorter_phones = [] {
  std::array<u64, max_phone_digits + 2> counts{};
  for (std::size_t length = 2; length < counts.size(); ++length)
    counts[length] = 10 * counts[length - 1] + 10;
  return counts;
}();
static_assert(shorter_phones.back() <= phone_plus);

/// Numbers of one length lie side by side, so a list of them is as dense as its digits.
constexpr u64 phone_key(bool plus, std::size_t length, u64 digits) {
  return (plus ? phone_plus : 0) + shorter_phones[length] + digits;
}

ParsedLine parse_phone(std::string_view text);

/// Returns the end of what it wrote.
char* print_phone(u64 key, char* out);

}  // namespace bitsieve::io
