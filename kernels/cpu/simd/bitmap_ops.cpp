#include "kernels/cpu/simd/bitmap_ops.hpp"

#include <algorithm>
#include <array>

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

using bitsieve::HWY_NAMESPACE::bit_positions;
using bitsieve::HWY_NAMESPACE::bit_positions_slack;

template <class Key>
void mark(Blocks<Key> keys, Key first, u64* seen) {
  for_each_key(keys, [=](Key key) HWY_ATTR {
    const Key offset = key - first;
    seen[core::word_of<u64>(offset)] |= core::bit_of<u64>(offset);
  });
}

template <class Key>
HWY_INLINE u32* mark_block_and_list(Block<Key> block, const Key* prefetched, Key first, u64* seen,
                                    u32* repeats) {
  for_each_key(block, prefetched, [&](Key key) HWY_ATTR {
    const Key offset = key - first;
    u64& word = seen[core::word_of<u64>(offset)];
    const u64 before = word;
    word = before | core::bit_of<u64>(offset);
    *repeats = static_cast<u32>(offset);
    repeats += word == before;
  });
  return repeats;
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
HWY_INLINE void add_base(std::span<const u16> positions, Key base, Key* HWY_RESTRICT out) {
  for (std::size_t i = 0; i < positions.size(); ++i) out[i] = base + positions[i];
}

template <class D>
HWY_INLINE auto load_extras(D d, const u32* extras) {
  if constexpr (sizeof(hn::TFromD<D>) == sizeof(u32)) {
    return hn::LoadU(d, extras);
  } else {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<u32, D>(), extras));
  }
}

/// Writes each key `1 + extras[i]` times. Nearly all have one copy or two, so each key goes into
/// two lanes, and the second is dropped where it has no extra.
template <class Key>
HWY_INLINE Key* repeat_keys(std::span<const Key> keys, const u32* extras, Key* out, const Key* end) {
  const hn::ScalableTag<Key> d;
  const std::size_t lanes = hn::Lanes(d);
  const auto one = hn::Set(d, 1);
  const auto is_second = hn::And(hn::Iota(d, 0), one);
  const auto lower = hn::IndicesFromVec(d, hn::ShiftRight<1>(hn::Iota(d, 0)));
  const auto upper = hn::IndicesFromVec(d, hn::ShiftRight<1>(hn::Iota(d, static_cast<Key>(lanes))));

  const auto write_one_by_one = [&](std::size_t from, std::size_t to) HWY_ATTR {
    for (std::size_t i = from; i < to; ++i) {
      if (HWY_LIKELY(extras[i] < lanes && out + lanes <= end)) {
        hn::StoreU(hn::Set(d, keys[i]), d, out);
      } else {
        std::fill_n(out, extras[i] + 1, keys[i]);
      }
      out += extras[i] + 1;
    }
  };

  std::size_t i = 0;
  for (; lanes > 1 && i + lanes <= keys.size() && out + 2 * lanes <= end; i += lanes) {
    const auto extra = load_extras(d, extras + i);
    if (HWY_UNLIKELY(!hn::AllFalse(d, hn::Gt(extra, one)))) {
      write_one_by_one(i, i + lanes);
      continue;
    }
    const auto values = hn::LoadU(d, keys.data() + i);
    const auto write_half = [&](auto half) HWY_ATTR {
      const auto keep = hn::Not(hn::Gt(is_second, hn::TableLookupLanes(extra, half)));
      hn::StoreU(hn::Compress(hn::TableLookupLanes(values, half), keep), d, out);
      out += hn::CountTrue(d, keep);
    };
    write_half(lower);
    write_half(upper);
  }
  write_one_by_one(i, keys.size());
  return out;
}

template <class Key>
void extract(std::span<const u64> plane, Key first, const u32* extras, std::span<Key> out) {
  constexpr std::size_t step_words = 128;  // a step's positions and keys stay in L1
  std::array<u16, step_words * 64 + bit_positions_slack> positions;
  std::array<Key, step_words * 64> keys;
  Key* next = out.data();
  for (std::size_t word = 0; word < plane.size(); word += step_words) {
    const auto words = plane.subspan(word, std::min(step_words, plane.size() - word));
    const std::size_t count = bit_positions(words, positions.data());
    const auto base = static_cast<Key>(first + word * 64);
    if (extras == nullptr) {
      add_base<Key>({positions.data(), count}, base, next);
      next += count;
    } else {
      add_base<Key>({positions.data(), count}, base, keys.data());
      next = repeat_keys<Key>({keys.data(), count}, extras, next, out.data() + out.size());
      extras += count;
    }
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
