// A few kilobytes at a time: find where the runs of digits start and end, copy the last sixteen
// bytes of each run into two words, and convert whole vectors of those words at once.
#include "host/io/simd/parse_integers.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "host/io/phone.hpp"
#include "kernels/core/range.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/io/simd/parse_integers.cpp"
#include <hwy/foreach_target.h>

#include "kernels/support/bit_positions-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::io::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR
std::optional<ParsedText> parse(std::string_view /*text*/, Notation /*notation*/, u64* /*keys*/) {
  return std::nullopt;  // without vectors the plain parser is as good
}
#else

using namespace bitsieve::HWY_NAMESPACE;

using Bytes = hn::CappedTag<u8, 64>;
using Words = hn::ScalableTag<u64>;

constexpr std::size_t window_words = 64;
constexpr std::size_t window_bytes = window_words * 64;
constexpr std::size_t max_runs = window_bytes / 2;
constexpr std::size_t max_digits = 20;

template <class V>
HWY_INLINE auto is_digit(V bytes) {
  // Shifted so that the digits are the least signed bytes, since AVX2 compares no others.
  const hn::RebindToSigned<Bytes> d;
  const auto shifted = hn::BitCast(d, hn::Add(bytes, hn::Set(Bytes(), 128 - '0')));
  return hn::RebindMask(Bytes(), hn::Lt(shifted, hn::Set(d, -128 + 10)));
}

template <class V>
HWY_INLINE auto is(V bytes, char character) {
  return hn::Eq(bytes, hn::Set(Bytes(), character));
}

struct Window {
  const u8* text;
  std::size_t words;  ///< of 64 bytes; the last may reach into the padding
};

struct Scan {
  std::array<u64, window_words> edges;  ///< a bit for each byte that starts or ends a run of digits
  u64 line_ends = 0;
  bool bare = true;  ///< nothing but digits and "\n"
  bool leading_zero = false;
};

HWY_INLINE void scan_window(Window window, Scan& scan) {
  const Bytes d;
  std::array<u64, window_words + 2> digits;  // with a word on either side of the window
  std::array<u64, window_words> zeros;
  auto* const digit_bits = reinterpret_cast<u8*>(&digits[1]);
  auto* const zero_bits = reinterpret_cast<u8*>(zeros.data());
  const std::size_t size = window.words * 64;
  u64 line_ends = 0;
#pragma GCC unroll 4
  for (std::size_t at = 0; at < size; at += hn::MaxLanes(d)) {
    const auto bytes = hn::LoadU(d, window.text + at);
    hn::StoreMaskBits(d, is_digit(bytes), digit_bits + at / 8);
    hn::StoreMaskBits(d, is(bytes, '0'), zero_bits + at / 8);
    line_ends += hn::CountTrue(d, is(bytes, '\n'));
  }
  const auto digit_at = [](u8 byte) -> u64 { return static_cast<u8>(byte - '0') < 10; };
  digits[0] = digit_at(window.text[-1]) << 63;
  digits[window.words + 1] = digit_at(window.text[size]);

  u64 leading_zeros = 0;
  u64 digit_count = 0;
  for (std::size_t i = 1; i <= window.words; ++i) {
    const u64 edges = digits[i] ^ (digits[i] << 1 | digits[i - 1] >> 63);
    scan.edges[i - 1] = edges;
    leading_zeros |= edges & zeros[i - 1] & (digits[i] >> 1 | digits[i + 1] << 63);
  }
  for (std::size_t i = 1; i <= window.words; ++i) digit_count += core::popcount(digits[i]);
  scan.line_ends = line_ends;
  scan.bare = digit_count + line_ends == size;
  scan.leading_zero = leading_zeros != 0;
}

/// Whether the other bytes are all line ends, indents and signs, or dots between digits where the
/// `mark` is a dot. Counts each lone "\r".
HWY_INLINE bool check_decorations(Window window, char mark, u64& line_ends) {
  const Bytes d;
  auto fine = hn::FirstN(d, hn::Lanes(d));
  for (std::size_t at = 0; at < window.words * 64; at += hn::Lanes(d)) {
    const auto before = hn::LoadU(d, window.text + at - 1);
    const auto bytes = hn::LoadU(d, window.text + at);
    const auto after = hn::LoadU(d, window.text + at + 1);
    const auto leads = hn::Or(is(before, ' '), hn::Or(is(before, '\n'), is(before, '\r')));
    const auto marks = hn::And(is(bytes, mark), is_digit(after));
    const auto prefix = hn::Or(hn::And(leads, is(bytes, ' ')),
                               hn::And(marks, mark == '.' ? is_digit(before) : leads));
    const auto line_end = hn::Or(is(bytes, '\n'), is(bytes, '\r'));
    fine = hn::And(fine, hn::Or(hn::Or(is_digit(bytes), line_end), prefix));
    line_ends += hn::CountTrue(d, hn::AndNot(is(after, '\n'), is(bytes, '\r')));
  }
  return hn::AllTrue(d, fine);
}

/// Bytes `n` to `n + 23` keep the digit values of the last `n` of 24 bytes.
constexpr auto digit_masks = [] {
  std::array<u8, 24 + 32> masks{};
  for (std::size_t i = 24; i < masks.size(); ++i) masks[i] = 0x0f;
  return masks;
}();

/// The `group`th eight digits from the end of a run, with zeros in front.
HWY_INLINE u64 digit_group(const u8* end, std::size_t length, std::size_t group) {
  u64 bytes = 0;
  u64 mask = 0;
  std::memcpy(&bytes, end - 8 * (group + 1), 8);
  std::memcpy(&mask, digit_masks.data() + length + 16 - 8 * group, 8);
  return bytes & mask;
}

template <class V>
HWY_INLINE auto low_half_times(V words, u32 factor) {
  const hn::Repartition<u32, Words> halves;
  return hn::MulEven(hn::BitCast(halves, words), hn::Set(halves, factor));
}

/// Each two 16-bit lanes become the first times `base`, plus the second.
template <class V>
HWY_INLINE auto join_pairs(V pairs, i32 base) {
  const hn::Repartition<std::int16_t, Words> d16;
  const hn::Repartition<i32, Words> d32;
  auto odd = hn::Zero(d32);
  const auto even = hn::ReorderWidenMulAccumulate(d32, hn::BitCast(d16, pairs),
                                                  hn::BitCast(d16, hn::Set(d32, 1 << 16 | base)),
                                                  hn::Zero(d32), odd);
  return hn::RearrangeToOddPlusEven(even, odd);
}

/// Converts the last sixteen digits of each run, and returns the longest run's length.
HWY_INLINE std::size_t convert_runs(const u8* text, std::span<const u16> edges, u64* keys) {
  const Words d;
  const std::size_t runs = edges.size() / 2;
  u16 longest = 0;
  for (std::size_t i = 0; i < runs; ++i) {
    longest = std::max(longest, static_cast<u16>(edges[2 * i + 1] - edges[2 * i]));
  }
  if (longest > max_digits) return longest;

  const hn::FixedTag<u8, 16> d8;
  std::array<u64, 2 * (max_runs + 64)> digits;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < runs; ++i) {
    const std::size_t end = edges[2 * i + 1];
    const auto mask = hn::LoadU(d8, digit_masks.data() + 8 + (end - edges[2 * i]));
    hn::StoreU(hn::And(hn::LoadU(d8, text + end - 16), mask), d8,
               reinterpret_cast<u8*>(&digits[2 * i]));
  }
  const hn::Repartition<u16, Words> d16;
  const auto ten_and_one = opaque(d16, 10 << 8 | 1);
  const auto fours_at = [&](std::size_t word) HWY_ATTR {
    const auto ones = hn::BitCast(d16, hn::LoadU(d, &digits[word]));
    return hn::BitCast(d16, join_pairs(hn::ShiftRight<8>(hn::Mul(ones, ten_and_one)), 100));
  };
  for (std::size_t i = 0; i < runs; i += hn::Lanes(d)) {
    const auto fours = hn::ConcatEven(d16, fours_at(2 * i + hn::Lanes(d)), fours_at(2 * i));
    const auto eights = hn::BitCast(d, join_pairs(fours, 10'000));
    hn::StoreU(hn::Add(low_half_times(eights, 100'000'000), hn::ShiftRight<32>(eights)), d,
               keys + i);
  }
  return longest;
}

/// Adds digits 17 to 20. Returns false on overflow.
HWY_INLINE bool add_top_digits(const u8* text, std::span<const u16> edges, u64* keys) {
  bool overflow = false;
  for (std::size_t i = 0; i < edges.size() / 2; ++i) {
    const std::size_t end = edges[2 * i + 1];
    auto top = static_cast<u32>(digit_group(text + end, end - edges[2 * i], 2) >> 32);
    top = ((top * (10 << 8 | 1) >> 8) & 0x00ff00ff) * (100 << 16 | 1) >> 16;
    u64 scaled = 0;
    overflow |= __builtin_mul_overflow(u64{top}, u64{10'000'000'000'000'000}, &scaled);
    overflow |= __builtin_add_overflow(keys[i], scaled, &keys[i]);
  }
  return !overflow;
}

/// Returns false for a value below int64.
HWY_INLINE bool apply_signs(const u8* text, std::span<const u16> edges, u64* keys, Signs& signs) {
  u64 negatives = 0;
  u64 positives = 0;
  u64 too_low = 0;
  for (std::size_t i = 0; i < edges.size() / 2; ++i) {
    const u64 minus = -static_cast<u64>(text[edges[2 * i] - 1] == '-');
    negatives |= keys[i] & minus;
    positives |= keys[i] & ~minus;
    too_low |= (keys[i] & minus) > core::sign_bit<u64>;
    keys[i] = (keys[i] ^ minus) - minus;
  }
  signs.include({negatives != 0, positives >= core::sign_bit<u64>});
  return too_low == 0;
}

HWY_INLINE void encode_phones(const u8* text, std::span<const u16> edges, u64* keys) {
  for (std::size_t i = 0; i < edges.size() / 2; ++i)
    keys[i] = phone_key(text[edges[2 * i] - 1] == '+', edges[2 * i + 1] - edges[2 * i], keys[i]);
}

/// Joins the numbers four at a time. Returns false unless just those are joined by dots, and fit.
HWY_INLINE bool join_quads(const u8* text, std::span<const u16> edges, u64* keys) {
  u64 wrong = 0;
  for (std::size_t i = 0; i < edges.size() / 8; ++i) {
    u64 address = 0;
    for (std::size_t part = 0; part < 4; ++part) {
      wrong |=
          (keys[4 * i + part] >> 8) | ((text[edges[8 * i + 2 * part + 1]] == '.') != (part < 3));
      address = address << 8 | keys[4 * i + part];
    }
    keys[i] = address;
  }
  return wrong == 0;
}

std::optional<ParsedText> parse(std::string_view text, Notation notation, u64* keys) {
  const bool quads = notation == Notation::ipv4;
  const char mark = quads ? '.' : notation == Notation::phone ? '+' : '-';
  const std::size_t key_edges = quads ? 8 : 2;
  ParsedText parsed;
  Scan scan;
  std::array<u16, window_bytes + bit_positions_slack> positions;
  std::size_t at = 0;
  while (at < text.size()) {
    const Window window{reinterpret_cast<const u8*>(text.data()) + at,
                        std::min(window_words, core::divide_up(text.size() - at, 64))};
    scan_window(window, scan);
    if (scan.leading_zero && (quads || notation == Notation::bare_integer)) return std::nullopt;
    if (!scan.bare && !check_decorations(window, mark, scan.line_ends)) return std::nullopt;
    parsed.lines += scan.line_ends;

    // A key that the window cuts off starts the next window.
    const std::size_t count = bit_positions({scan.edges.data(), window.words}, positions.data());
    const std::span<const u16> edges(positions.data(), count - count % key_edges);
    const std::size_t used = edges.size() == count ? window.words * 64 : positions[edges.size()];
    const std::string_view cut_off(text.data() + at + used, window.words * 64 - used);
    if (used == 0 || cut_off.find_first_of("\r\n") != std::string_view::npos) return std::nullopt;
    at += used;

    u64* found = keys + parsed.keys;
    parsed.keys += count / key_edges;
    const std::size_t longest = convert_runs(window.text, edges, found);
    if (longest > max_digits) return std::nullopt;
    if (longest > 16 && !add_top_digits(window.text, edges, found)) return std::nullopt;
    if (quads) {
      if (!join_quads(window.text, edges, found)) return std::nullopt;
    } else if (notation == Notation::phone) {
      if (longest > max_phone_digits) return std::nullopt;
      encode_phones(window.text, edges, found);
    } else if (!scan.bare || window.text[-1] == '-' || longest > 18) {
      if (!apply_signs(window.text, edges, found, parsed.signs)) return std::nullopt;
    }
  }
  parsed.lines -= at - text.size();  // the padding that the last window took in
  return parsed;
}

#endif

}  // namespace
}  // namespace bitsieve::io::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bitsieve::io {

HWY_EXPORT(parse);

std::optional<ParsedText> parse_quickly(std::string_view text, Notation notation, u64* keys) {
  return HWY_DYNAMIC_DISPATCH(parse)(text, notation, keys);
}

}  // namespace bitsieve::io
#endif
