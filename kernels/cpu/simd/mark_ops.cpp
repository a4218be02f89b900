#include "kernels/cpu/simd/mark_ops.hpp"

#include <algorithm>
#include <array>

#include "kernels/core/bitmap.hpp"
#include "kernels/support/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/mark_ops.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/blocks-inl.hpp"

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
  Word* const words = reinterpret_cast<Word*>(seen);
  std::array<u32, block_keys<u32>> before;
  u32* noted = before.data();
  for_each_key(block, prefetched, [&](u32 key) HWY_ATTR {
    const u32 offset = key - first;
    const u32 word = words[core::word_of<u32>(offset)];
    words[core::word_of<u32>(offset)] = word | core::bit_of<u32>(offset);
    *noted++ = word;
  });

  const hn::ScalableTag<u32> d;
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= block.size(); i += hn::Lanes(d)) {
    const auto offsets = hn::Sub(hn::LoadU(d, block.data() + i), hn::Set(d, first));
    const auto bits = hn::Shr(hn::LoadU(d, before.data() + i), hn::And(offsets, hn::Set(d, 31)));
    repeats = append_kept(d, offsets, hn::TestBit(bits, hn::Set(d, 1)), repeats);
  }
  // Not as one-lane vectors: Highway 1.0 shifts those by a count that takes in the next lane.
  for (; i < block.size(); ++i) {
    if ((before[i] & core::bit_of<u32>(block[i] - first)) != 0) *repeats++ = block[i] - first;
  }
  return repeats;
}

/// An offset into a bitmap needs only the lower half of its key.
HWY_INLINE u32* mark_block_and_list(Block<u64> block, const u64* prefetched, u64 first, u64* seen,
                                    u32* repeats) {
  std::array<u32, block_keys<u64>> halves;
  prefetch(prefetched, block.size());
  std::copy(block.begin(), block.end(), halves.begin());
  return mark_block_and_list({halves.data(), block.size()}, halves.data(), static_cast<u32>(first),
                             seen, repeats);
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

template <class Key>
constexpr MarkOps<Key> marking{mark<Key>, mark_twice<Key>, mark_and_list<Key>};

const auto* tables() {
  static constexpr std::tuple all{marking<u32>, marking<u64>};
  return &all;
}

}  // namespace
}  // namespace bitsieve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bitsieve::cpu {

BITSIEVE_DISPATCH_TABLES
BITSIEVE_KEYED_TABLE(MarkOps, mark_ops)

}  // namespace bitsieve::cpu
#endif
