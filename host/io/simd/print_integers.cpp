// A few hundred numbers at a time: split each into groups of eight digits, spell whole vectors of
// groups at once, and copy each number's digits without its leading zeros.
#include "host/io/simd/print_integers.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>

#include "host/io/integer_text.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/io/simd/print_integers.cpp"
#include <hwy/foreach_target.h>

#include "kernels/support/compress-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::io::HWY_NAMESPACE {
namespace {

using namespace bitsieve::HWY_NAMESPACE;

constexpr std::size_t step_numbers = 256;
constexpr u64 group_base = 100'000'000;

constexpr auto powers_of_ten = [] {
  std::array<u64, 20> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

HWY_INLINE std::size_t digit_count(u64 number) {
  number |= 1;
  const std::size_t nearly = (64 - std::countl_zero(number)) * 1233 >> 12;  // log10(2) = 1233/4096
  return nearly + (number >= powers_of_ten[nearly]);
}

/// Replaces each number below 10^8 by its eight characters.
HWY_INLINE void spell_groups(u64* groups, std::size_t count) {
#if HWY_TARGET == HWY_SCALAR
  for (std::size_t i = 0; i < count; ++i) {
    u64 characters = 0;
    for (int digit = 0; digit < 8; ++digit, groups[i] /= 10) {
      characters = characters << 8 | ('0' + groups[i] % 10);
    }
    groups[i] = characters;
  }
#else
  // Each step halves the lanes: a division by multiplication, and the remainder beside it.
  const hn::ScalableTag<u64> d64;
  const hn::Repartition<u32, decltype(d64)> d32;
  const hn::Repartition<u16, decltype(d64)> d16;
  const auto hundred = opaque(d16, 100);
  const auto tens_place = opaque(d16, (10 << 8) - 1);
  for (std::size_t i = 0; i < count; i += hn::Lanes(d64)) {
    const auto eights = hn::LoadU(d64, groups + i);
    const auto high =
        hn::ShiftRight<40>(hn::MulEven(hn::BitCast(d32, eights), hn::Set(d32, 109'951'163)));
    const auto low = hn::Sub(eights, hn::MulEven(hn::BitCast(d32, high), hn::Set(d32, 10'000)));
    const auto fours = hn::BitCast(d16, hn::Or(high, hn::ShiftLeft<32>(low)));

    const auto hundreds = hn::ShiftRight<3>(hn::MulHigh(fours, hn::Set(d16, 5243)));
    const auto rest = hn::Sub(fours, hn::Mul(hundreds, hundred));
    const auto twos = hn::Or(hundreds, hn::BitCast(d16, hn::ShiftLeft<16>(hn::BitCast(d32, rest))));

    const auto tens = hn::MulHigh(twos, hn::Set(d16, 6554));
    const auto digits = hn::Sub(hn::ShiftLeft<8>(twos), hn::Mul(tens, tens_place));
    hn::StoreU(hn::BitCast(d64, hn::Or(digits, hn::Set(d16, '0' << 8 | '0'))), d64, groups + i);
  }
#endif
}

/// Prints numbers of at most `8 * Groups` digits. Even and odd ones each have their own ending.
template <std::size_t Groups, bool Signed>
char* print_step(std::span<const u64> numbers, std::array<char, 2> endings, char* out) {
  const auto is_negative = [](u64 number) { return Signed && static_cast<i64>(number) < 0; };
  const auto magnitude = [&](u64 number) { return is_negative(number) ? -number : number; };

  std::array<u64, Groups * step_numbers + 64> groups;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    u64 rest = magnitude(numbers[i]);
    for (std::size_t group = Groups - 1; group > 0; --group, rest /= group_base) {
      groups[Groups * i + group] = rest % group_base;
    }
    groups[Groups * i] = rest;
  }
  spell_groups(groups.data(), Groups * numbers.size());

  const char* digits_end = reinterpret_cast<const char*>(groups.data());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if constexpr (Signed) {
      *out = '-';
      out += is_negative(numbers[i]);
    }
    const std::size_t length = digit_count(magnitude(numbers[i]));
    digits_end += 8 * Groups;
    std::memcpy(out, digits_end - length, 8 * Groups);  // a fixed size is a single move
    out[length] = endings[i % 2];
    out += length + 1;
  }
  return out;
}

/// Neighbours in a sorted result mostly have the same length, and differ only in their last group.
/// Returns null if these do not.
char* print_neighbours(std::span<const u64> numbers, bool is_signed, char* out) {
  const u64 first = numbers.front();
  const std::size_t length = digit_count(first);
  const u64 base = first - first % group_base;
  const u64 least = std::max(base, powers_of_ten[length - 1]);
  const u64 values = length < 8 ? powers_of_ten[length] - least : base + group_base - least;
  const u64 greatest_base = (is_signed ? ~u64{0} / 2 : ~u64{0}) - group_base;
  if (base > greatest_base || numbers.back() - least >= values) return nullptr;

  std::array<u64, step_numbers + 64> groups;
  u64 outside = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const u64 offset = numbers[i] - least;
    outside |= offset | (values - 1 - offset);
    groups[i] = numbers[i] - base;
  }
  if (static_cast<i64>(outside) < 0) return nullptr;
  spell_groups(groups.data(), numbers.size());

  // What stands between two last groups: a line end, and the shared digits.
  const std::size_t own = std::min<std::size_t>(length, 8);
  std::array<char, 16> between{'\n'};
  std::to_chars(between.data() + 1, between.data() + between.size(), base / group_base);
  std::memcpy(out, between.data() + 1, between.size() - 1);
  char* place = out + length - own;
  std::size_t done = 0;
#if HWY_TARGET != HWY_SCALAR
  // Stores are the limit, and one can write a whole line of this length.
  const hn::Full128<u64> d;
  const auto shared = hn::LoadU(d, reinterpret_cast<const u64*>(between.data()));
  const auto skipping =
      hn::Iota(hn::Full128<u8>(), static_cast<u8>(8 - own)) & hn::Set(hn::Full128<u8>(), 15);
  const std::size_t whole = length < 16 ? numbers.size() : 0;
#pragma GCC unroll 8
  for (; done < whole; ++done, place += length + 1) {
    const auto line = hn::InterleaveLower(d, hn::LoadU(d, &groups[done]), shared);
    hn::StoreU(hn::TableLookupBytes(line, skipping), hn::Full128<u8>(),
               reinterpret_cast<u8*>(place));
  }
#endif
  for (; done < numbers.size(); ++done, place += length + 1) {
    const u64 digits = groups[done] >> 8 * (8 - own);
    std::memcpy(place, &digits, sizeof(digits));
    std::memcpy(place + own, between.data(), between.size());
  }
  return out + numbers.size() * (length + 1);
}

char* print_numbers(std::span<const u64> numbers, bool is_signed, char even_ending, char* out) {
  u64 all_bits = 0;
  for (const u64 number : numbers) all_bits |= number;
  const std::array endings{even_ending, '\n'};
  if (is_signed && static_cast<i64>(all_bits) < 0)
    return print_step<3, true>(numbers, endings, out);
  if (all_bits < group_base) return print_step<1, false>(numbers, endings, out);
  if (all_bits < group_base * group_base) return print_step<2, false>(numbers, endings, out);
  return print_step<3, false>(numbers, endings, out);
}

char* print(std::span<const u64> keys, std::span<const u64> counts, bool is_signed, char* out) {
  const std::size_t step = counts.empty() ? step_numbers : step_numbers / 2;
  for (std::size_t first = 0; first < keys.size(); first += step) {
    const std::size_t size = std::min(step, keys.size() - first);
    if (counts.empty()) {
      char* const end = print_neighbours(keys.subspan(first, size), is_signed, out);
      out = end != nullptr ? end : print_numbers(keys.subspan(first, size), is_signed, '\n', out);
      continue;
    }
    std::array<u64, step_numbers> pairs;
    for (std::size_t i = 0; i < size; ++i) {
      pairs[2 * i] = keys[first + i];
      pairs[2 * i + 1] = counts[first + i];
    }
    out = print_numbers({pairs.data(), 2 * size}, is_signed, '\t', out);
  }
  return out;
}

}  // namespace
}  // namespace bitsieve::io::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bitsieve::io {

HWY_EXPORT(print);

std::string_view print_quickly(std::span<const u64> keys, std::span<const u64> counts,
                               bool is_signed, Buffer<char>& scratch) {
  constexpr std::size_t overshoot = 24;
  char* text = scratch.take((keys.size() + counts.size()) * longest_field + overshoot).data();
  return {text, HWY_DYNAMIC_DISPATCH(print)(keys, counts, is_signed, text)};
}

}  // namespace bitsieve::io
#endif
