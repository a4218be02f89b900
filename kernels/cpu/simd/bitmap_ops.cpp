#include "kernels/cpu/simd/bitmap_ops.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "kernels/core/bitmap.hpp"
#include "kernels/support/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/bitmap_ops.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/blocks-inl.hpp"
#include "kernels/support/bit_positions-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::cpu::HWY_NAMESPACE {
namespace {

template <class Key>
void mark(Blocks<Key> keys, Key first, u64* seen) {
  for_each_key(keys, [=](Key key) HWY_ATTR {
    const Key offset = key - first;
    seen[core::word_of<u64>(offset)] |= core::bit_of<u64>(offset);
  });
}

/// Only the update of the bitmap goes key by key. It notes each word as it was, in 32 bits to
/// match the offsets, and vectors pick out the repeats afterwards.
HWY_INLINE u32* mark_block_and_list(Block<u32> block, const u32* prefetched, u32 first, u64* seen,
                                    u32* repeats) {
  using Word [[gnu::may_alias]] = u32;
  auto* words = reinterpret_cast<Word*>(seen);
  std::array<u32, block_keys<u32>> before;
  u32* noted = before.data();
  for_each_key(block, prefetched, [&](u32 key) HWY_ATTR {
    const u32 offset = key - first;
    const u32 word = words[core::word_of<u32>(offset)];
    words[core::word_of<u32>(offset)] = word | core::bit_of<u32>(offset);
    *noted++ = word;
  });
  for_each_vector<u32>(block.size(), [&](auto d, std::size_t i) HWY_ATTR {
    const auto offsets = hn::Sub(hn::LoadU(d, block.data() + i), hn::Set(d, first));
    const auto bits = hn::Shr(hn::LoadU(d, before.data() + i), hn::And(offsets, hn::Set(d, 31)));
    repeats = append_kept(d, offsets, hn::TestBit(bits, hn::Set(d, 1)), repeats);
  });
  return repeats;
}

/// An offset into a bitmap needs only the lower half of its key.
HWY_INLINE u32* mark_block_and_list(Block<u64> block, const u64* prefetched, u64 first, u64* seen,
                                    u32* repeats) {
  std::array<u32, block_keys<u64>> halves;
  prefetch(prefetched, block.size());
  std::copy(block.begin(), block.end(), halves.begin());
  return mark_block_and_list({halves.data(), block.size()}, halves.data(), static_cast<u32>(first), seen, repeats);
}

template <class Key>
std::size_t mark_and_list(Blocks<Key> keys, Key first, u64* seen, u32* repeats) {
  u32* end = repeats;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    end = mark_block_and_list(keys[i], block_after(keys, i), first, seen, end);
  }
  return static_cast<std::size_t>(end - repeats);
}

/// Only repeats touch the second plane, so it seldom competes with the first for the cache.
template <class Key>
void mark_twice(Blocks<Key> keys, Key first, u64* seen, u64* again) {
  std::array<u32, block_keys<Key>> list;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const u32* end = mark_block_and_list(keys[i], block_after(keys, i), first, seen, list.data());
    const Block<u32> repeats(list.data(), end);
    mark<u32>({&repeats, 1}, 0, again);
  }
}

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

template <class Key>
HWY_INLINE Key* add_base(std::span<const u16> positions, Key base, Key* HWY_RESTRICT out) {
  for (std::size_t i = 0; i < positions.size(); ++i) out[i] = base + positions[i];
  // Stores retire in order, so one that waits for memory holds up the next step's as well.
  prefetch(out + 2 * positions.size(), positions.size());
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
    const auto single = hn::PromoteTo(d32, hn::LoadU(hn::Half<decltype(d16)>(), positions.data() + i));
    const auto doubled = hn::BitCast(d16, hn::Or(single, hn::ShiftLeft<16>(single)));
    const auto keep = hn::TestBit(hn::BitCast(d16, hn::Or(one, hn::ShiftLeft<16>(extra))), hn::Set(d16, 1));
    out = append_kept(d16, doubled, keep, out);
  }
#endif
  write_one_by_one(i, positions.size());
}

template <class Key>
void extract(std::span<const u64> plane, Key first, const u32* extras, Key* out) {
  constexpr std::size_t step_words = 64;  // a step's positions stay in L1
  constexpr std::size_t room = step_words * 64;
  std::array<u16, room + bit_positions_slack> positions;
  std::array<u16, 2 * room + HWY_MAX_BYTES> repeated;
  for (std::size_t word = 0; word < plane.size(); word += step_words) {
    const auto words = plane.subspan(word, std::min(step_words, plane.size() - word));
    const std::span<const u16> found(positions.data(), bit_positions(words, positions.data()));
    const auto base = static_cast<Key>(first + word * 64);
    if (extras == nullptr) {
      out = add_base(found, base, out);
      continue;
    }
    const std::size_t copies = found.size() + std::accumulate(extras, extras + found.size(), u32{0});
    if (copies <= 2 * room) {
      repeat_positions(found, extras, repeated.data());
      out = add_base<Key>({repeated.data(), copies}, base, out);
    } else {
      for (std::size_t i = 0; i < found.size(); ++i) out = std::fill_n(out, 1 + extras[i], base + found[i]);
    }
    extras += found.size();
  }
}

template <class Key>
constexpr MarkOps<Key> marking{mark<Key>, mark_twice<Key>, mark_and_list<Key>, extract<Key>};

const auto* tables() {
  static constexpr std::tuple all{marking<u32>, marking<u64>, PlaneOps{count_bits, count_repeats}};
  return &all;
}

}  // namespace
}  // namespace bitsieve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bitsieve::cpu {

BITSIEVE_DISPATCH_TABLES(best)

template <class Key>
const MarkOps<Key>& mark_ops() {
  return best<MarkOps<Key>>();
}
template const MarkOps<u32>& mark_ops();
template const MarkOps<u64>& mark_ops();

const PlaneOps& plane_ops() {
  return best<PlaneOps>();
}

}  // namespace bitsieve::cpu
#endif
