// Turning set bits into their positions, for bitmaps and for the text parser alike.
// Highway includes this file once for each instruction set, hence the toggling guard.
#if defined(BITSIEVE_BIT_POSITIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BITSIEVE_BIT_POSITIONS_INL
#undef BITSIEVE_BIT_POSITIONS_INL
#else
#define BITSIEVE_BIT_POSITIONS_INL
#endif

#include <hwy/highway.h>

#include <bit>
#include <span>

#include "kernels/core/portable.hpp"
#include "kernels/support/compress-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::HWY_NAMESPACE {

/// How far `bit_positions` may write past its last result.
inline constexpr std::size_t bit_positions_slack = 64;

/// Writes the positions of the set bits of at most 1,024 words, and returns how many there are.
/// Writing a fixed number of slots a word, whatever it holds, keeps the branches predictable.
HWY_INLINE std::size_t bit_positions(std::span<const u64> words, u16* HWY_RESTRICT positions) {
  u16* next = positions;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL  // has a one-instruction byte compress
  const hn::Full512<u8> bytes;
  const hn::Full256<u16> sixteen;
  const hn::Full512<u16> thirty_two;
  const auto lanes = hn::Iota(bytes, 0);
  auto base = hn::Zero(thirty_two);
#pragma GCC unroll 4
  for (const u64 word : words) {
    const auto found = compress(lanes, hn::Mask512<u8>{word});
    const auto lower = hn::LowerHalf(found);
    const u32 count = core::popcount(word);
    hn::StoreU(hn::PromoteTo(sixteen, hn::LowerHalf(lower)) + hn::LowerHalf(base), sixteen, next);
    if (HWY_UNLIKELY(count > 16)) {
      const auto upper = hn::UpperHalf(hn::Full256<u8>(), found);
      hn::StoreU(hn::PromoteTo(thirty_two, lower) + base, thirty_two, next);
      hn::StoreU(hn::PromoteTo(thirty_two, upper) + base, thirty_two, next + 32);
    }
    next += count;
    base += hn::Set(thirty_two, 64);
  }
#elif HWY_TARGET != HWY_SCALAR
  const hn::FixedTag<u16, 8> d;
  const auto* bytes = reinterpret_cast<const u8*>(words.data());
  auto base = hn::Zero(d);
  for (std::size_t word = 0; word < words.size(); ++word) {
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i, ++bytes) {
      const u32 byte = *bytes;
      hn::StoreU(hn::Add(hn::Load(d, places_of_bits<>[byte].data()), base), d, next);
      next += core::popcount(byte);
      base = hn::Add(base, hn::Set(d, 8));
    }
  }
#else
  for (std::size_t i = 0; i < words.size(); ++i) {
    for (u64 word = words[i]; word != 0; word &= word - 1)
      *next++ = static_cast<u16>(64 * i + std::countr_zero(word));
  }
#endif
  return static_cast<std::size_t>(next - positions);
}

/// The same, and quicker where words have up to about three bits and bytes cannot be compressed.
HWY_INLINE std::size_t few_bit_positions(std::span<const u64> words, u16* HWY_RESTRICT positions) {
  if constexpr (compresses_bytes) return bit_positions(words, positions);
  u16* next = positions;
  for (std::size_t i = 0; i < words.size(); ++i) {
    u64 word = words[i];
    u16* slot = next;
    next += core::popcount(word);
    do {
#pragma GCC unroll 3
      for (int bit = 0; bit < 3; ++bit, word &= word - 1)
        *slot++ = static_cast<u16>(64 * i + std::countr_zero(word));
    } while (word != 0);
  }
  return static_cast<std::size_t>(next - positions);
}

}  // namespace bitsieve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
