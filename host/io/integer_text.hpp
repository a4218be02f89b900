// What a line of text means as a number. This plain code is the definition: the vectorised parser
// and printer must agree with it, and it takes over wherever they give up.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "bitsieve/files.hpp"
#include "kernels/core/portable.hpp"
#include "kernels/support/buffer.hpp"

namespace bitsieve::io {

/// Values that only one of int64 and uint64 can hold. No input may have both kinds.
struct Signs {
  bool negative = false;
  bool above_int64 = false;

  void include(const Signs& other) {
    negative = negative || other.negative;
    above_int64 = above_int64 || other.above_int64;
  }
  [[nodiscard]] bool conflict() const { return negative && above_int64; }
  friend bool operator==(const Signs&, const Signs&) = default;
};

/// `all_bits` is the union of some keys' bits.
constexpr Signs signs_of(u64 all_bits, bool is_signed) {
  const bool top_bit = static_cast<i64>(all_bits) < 0;
  return {top_bit && is_signed, top_bit && !is_signed};
}

inline constexpr std::string_view no_common_type =
    "no 64-bit type holds both negative values and values above 9223372036854775807";

/// How the keys that are numbers are written.
enum class Notation {
  bare_integer,  ///< "0123" and "+123" are ambiguous
  integer,
  phone,
  ipv4,
};

/// Whether keys of this type are numbers, and so can go in a bitmap.
constexpr bool is_numeric(KeyType type) {
  return type != KeyType::text && type != KeyType::email;
}

constexpr Notation notation_of(std::optional<KeyType> type) {
  if (type == KeyType::phone) return Notation::phone;
  if (type == KeyType::ipv4) return Notation::ipv4;
  return type ? Notation::integer : Notation::bare_integer;
}

struct ParsedLine {
  std::optional<u64> value{};  ///< in two's complement; absent for a blank or bad line
  Signs signs{};
  std::string_view problem{};  ///< completes a sentence about a bad line
};

ParsedLine parse_line(std::string_view line, Notation notation);

/// The line without the spaces, byte order mark, quotes or empty cells around its content.
std::string_view strip(std::string_view line);

/// Whether a spreadsheet, a database or a dataframe writes this for a missing value.
bool is_missing_value(std::string_view text);

struct ParsedText {
  std::size_t keys = 0;
  u64 lines = 0;
  Signs signs;
  friend bool operator==(const ParsedText&, const ParsedText&) = default;
};

/// Writes the values of whole lines to `keys`. Returns nothing if a line is bad.
std::optional<ParsedText> parse_plainly(std::string_view text, Notation notation, u64* keys);

/// A key or a count in any notation, with the character that ends it.
inline constexpr std::size_t longest_field = 21;

/// One value a line or, with counts, "VALUE<TAB>COUNT". The text lives in `scratch`.
std::string_view print_plainly(std::span<const u64> keys, std::span<const u64> counts,
                               bool is_signed, Buffer<char>& scratch,
                               Notation notation = Notation::integer);

}  // namespace bitsieve::io
