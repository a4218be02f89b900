#include "kernels/cpu/simd/plane_ops.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "kernels/core/bitmap.hpp"
#include "kernels/support/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/plane_ops.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/blocks-inl.hpp"
#include "kernels/support/bit_positions-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::cpu::HWY_NAMESPACE {
namespace {

/// A plane is read this many words at a time, so that their positions stay in L1.
constexpr std::size_t step_words = 256;

u64 count_bits(std::span<const u64> plane) {
  u64 count = 0;
  for (const u64 word : plane) count += core::popcount(word);
  return count;
}

void count_repeats(std::span<const u64> plane, std::span<const u32> repeats, u32* ranks,
                   u32* extras) {
  u32 rank = 0;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < plane.size(); ++i) {
    ranks[i] = rank;
    rank += core::popcount(plane[i]);
  }
  for (const u32 offset : repeats) {
    const u32 word = core::word_of<u64>(offset);
    ++extras[ranks[word] + core::popcount(plane[word] & (core::bit_of<u64>(offset) - 1))];
  }
}

/// As `bit_positions`, for a step of words that are mostly zero. It squeezes out the zero bytes,
/// finds the bits of the rest, and maps those back to where their bytes came from.
HWY_INLINE std::size_t sparse_bit_positions(std::span<const u64> words, u16* positions) {
#if HWY_TARGET == HWY_SCALAR
  return bit_positions(words, positions);
#else
  const hn::CappedTag<u8, 64> d8;
  const auto* bytes = reinterpret_cast<const u8*>(words.data());
  std::array<u64, step_words / 8> occupied;
  std::array<u64, step_words + 8> squeezed;
  auto* const squeezed_bytes = reinterpret_cast<u8*>(squeezed.data());
  [[maybe_unused]] u8* squeezed_end = squeezed_bytes;
  for (std::size_t at = 0; at < step_words * 8; at += hn::Lanes(d8)) {
    const auto values = hn::LoadU(d8, bytes + at);
    const auto nonzero = hn::Ne(values, hn::Zero(d8));
    hn::StoreMaskBits(d8, nonzero, reinterpret_cast<u8*>(occupied.data()) + at / 8);
    if constexpr (compresses_bytes) squeezed_end = append_kept(d8, values, nonzero, squeezed_end);
  }
  std::array<u16, step_words * 8 + bit_positions_slack> origins;
  const std::size_t kept = bit_positions(occupied, origins.data());
  for (std::size_t i = 0; i < kept && !compresses_bytes; ++i) squeezed_bytes[i] = bytes[origins[i]];
  std::fill_n(squeezed_bytes + kept, 8, 0);
  const std::size_t count = bit_positions({squeezed.data(), core::divide_up(kept, 8)}, positions);

  // No squeezed byte is zero, so a vector of bits comes from at most a vector of bytes.
  const hn::ScalableTag<i32> d32;
  const hn::Rebind<u16, decltype(d32)> d16;
  for (std::size_t i = 0; i < count; i += hn::Lanes(d32)) {
    const i32 first_byte = positions[i] / 8;
    const auto found = hn::PromoteTo(d32, hn::LoadU(d16, positions + i));
    const auto nearby = hn::PromoteTo(d32, hn::LoadU(d16, origins.data() + first_byte));
    const auto lane = hn::And(hn::Sub(hn::ShiftRight<3>(found), hn::Set(d32, first_byte)),
                              hn::Set(d32, static_cast<i32>(hn::Lanes(d32) - 1)));
    const auto origin = hn::TableLookupLanes(nearby, hn::IndicesFromVec(d32, lane));
    const auto position = hn::Or(hn::ShiftLeft<3>(origin), hn::And(found, hn::Set(d32, 7)));
    hn::StoreU(hn::DemoteTo(d16, position), d16, positions + i);
  }
  return count;
#endif
}

template <class Key>
HWY_INLINE Key* add_base(std::span<const u16> positions, Key base, Key* HWY_RESTRICT out) {
  for (std::size_t i = 0; i < positions.size(); ++i) out[i] = base + positions[i];
  // Stores retire in order, so one that waits for memory holds up the next step's as well.
  prefetch(out + positions.size(), positions.size());
  return out + positions.size();
}

/// Writes each position `1 + extras[i]` times, and may write one vector too many. Nearly all have
/// one copy or two, so each goes into two lanes, and the second is dropped where it has no extra.
HWY_INLINE void repeat_positions(std::span<const u16> positions, const u32* extras, u16* out) {
  const hn::ScalableTag<u16> d16;
  const auto write_one_by_one = [&](std::size_t from, std::size_t to) HWY_ATTR {
    for (std::size_t i = from; i < to; ++i) {
      for (std::size_t copy = 0; copy <= extras[i]; copy += hn::Lanes(d16)) {
        hn::StoreU(hn::Set(d16, positions[i]), d16, out + copy);
      }
      out += 1 + extras[i];
    }
  };
  std::size_t i = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::ScalableTag<u32> d32;
  const auto one = hn::Set(d32, 1);
  for (; i + hn::Lanes(d32) <= positions.size(); i += hn::Lanes(d32)) {
    const auto extra = hn::LoadU(d32, extras + i);
    if (HWY_UNLIKELY(!hn::AllFalse(d32, hn::Gt(extra, one)))) {
      write_one_by_one(i, i + hn::Lanes(d32));
      continue;
    }
    const auto single =
        hn::PromoteTo(d32, hn::LoadU(hn::Half<decltype(d16)>(), positions.data() + i));
    const auto doubled = hn::BitCast(d16, hn::Or(single, hn::ShiftLeft<16>(single)));
    const auto keep =
        hn::TestBit(hn::BitCast(d16, hn::Or(one, hn::ShiftLeft<16>(extra))), hn::Set(d16, 1));
    out = append_kept(d16, doubled, keep, out);
  }
#endif
  write_one_by_one(i, positions.size());
}

template <class Key>
void extract(std::span<const u64> plane, Key first, const u32* extras, Key* out) {
  constexpr std::size_t room = step_words * 64;
  std::array<u16, room + bit_positions_slack> positions;
  std::array<u16, 2 * room + HWY_MAX_BYTES> repeated;
  bool sparse = false;
  for (std::size_t word = 0; word < plane.size(); word += step_words) {
    const auto words = plane.subspan(word, std::min(step_words, plane.size() - word));
    const std::span<const u16> found(positions.data(),
                                     sparse && words.size() == step_words
                                         ? sparse_bit_positions(words, positions.data())
                                         : bit_positions(words, positions.data()));
    sparse = found.size() < 2 * step_words;  // the best guess for the next step
    const auto base = static_cast<Key>(first + word * 64);
    if (extras == nullptr) {
      out = add_base(found, base, out);
      continue;
    }
    const std::size_t copies =
        found.size() + std::accumulate(extras, extras + found.size(), u32{0});
    if (copies <= 2 * room) {
      repeat_positions(found, extras, repeated.data());
      out = add_base<Key>({repeated.data(), copies}, base, out);
    } else {
      for (std::size_t i = 0; i < found.size(); ++i)
        out = std::fill_n(out, 1 + extras[i], base + found[i]);
    }
    extras += found.size();
  }
}

const auto* tables() {
  static constexpr std::tuple all{PlaneOps{count_bits, count_repeats}, &extract<u16>, &extract<u32>,
                                  &extract<u64>};
  return &all;
}

}  // namespace
}  // namespace bitsieve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bitsieve::cpu {

BITSIEVE_DISPATCH_TABLES

const PlaneOps& plane_ops() {
  return best<PlaneOps>();
}

template <class Key>
void extract(std::span<const u64> plane, Key first, const u32* extras, Key* out) {
  best<void (*)(std::span<const u64>, Key, const u32*, Key*)>()(plane, first, extras, out);
}
template void extract(std::span<const u64>, u16, const u32*, u16*);
template void extract(std::span<const u64>, u32, const u32*, u32*);
template void extract(std::span<const u64>, u64, const u32*, u64*);

}  // namespace bitsieve::cpu
#endif
