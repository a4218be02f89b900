#include "kernels/cpu/simd/key_ops.hpp"

#include <hwy/cache_control.h>

#include <algorithm>

#include "kernels/support/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/key_ops.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/blocks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::cpu::HWY_NAMESPACE {
namespace {

// The plain loops here are left to the compiler, which vectorises them for each instruction set.

template <class Key>
core::Bounds<Key> bounds(Blocks<Key> keys, Key origin) {
  const hn::ScalableTag<Key> d;
  core::Bounds<Key> found;
  auto least = hn::Set(d, found.least);
  auto greatest = hn::Set(d, found.greatest);
  for (std::size_t block = 0; block < keys.size(); ++block) {
    const Key* next = block_after(keys, block);
    std::size_t i = 0;
    for (; i + hn::Lanes(d) <= keys[block].size(); i += hn::Lanes(d)) {
      __builtin_prefetch(next + i);
      const auto distance = hn::Sub(hn::LoadU(d, keys[block].data() + i), hn::Set(d, origin));
      least = hn::Min(least, distance);
      greatest = hn::Max(greatest, distance);
    }
    for (const Key key : keys[block].subspan(i)) found.include(static_cast<Key>(key - origin));
  }
  found.include({hn::GetLane(hn::MinOfLanes(d, least)), hn::GetLane(hn::MaxOfLanes(d, greatest))});
  return found;
}

template <class Key>
std::pair<Key, Key> common_bits(std::span<const Key> keys, Key origin) {
  Key all = ~Key{0};
  Key any = 0;
  for (const Key key : keys) {
    all &= key - origin;
    any |= key - origin;
  }
  return {all, any};
}

template <class Key>
bool is_sorted(std::span<const Key> keys, Key flip) {
  // Steps start small, so that unsorted keys are found out at once.
  for (std::size_t first = 1, end = 0; first < keys.size(); first = end) {
    end = std::min(first + std::clamp<std::size_t>(first - 1, 16, 256), keys.size());
    Key descents = 0;
    for (std::size_t i = first; i < end; ++i) descents += (keys[i - 1] ^ flip) > (keys[i] ^ flip);
    if (descents != 0) return false;
  }
  return true;
}

template <class Offset, class Key>
void restore(std::span<const Offset> offsets, Key first, Key* HWY_RESTRICT keys) {
  for (std::size_t i = 0; i < offsets.size(); ++i) keys[i] = first + offsets[i];
}

template <class Key>
void gather(Blocks<Key> keys, Key first, Key* offsets) {
  for (std::size_t block = 0; block < keys.size(); offsets += keys[block++].size()) {
    const Key* from = keys[block].data();
    const Key* next = block_after(keys, block);
    for_each_vector<Key>(keys[block].size(), [&](auto d, std::size_t i) HWY_ATTR {
      __builtin_prefetch(next + i);
      hn::StoreU(hn::Sub(hn::LoadU(d, from + i), hn::Set(d, first)), d, offsets + i);
    });
  }
}

template <class Key>
void count(Blocks<Key> keys, Key first, u64* counters) {
  for_each_key(keys, [=](Key key) HWY_ATTR { ++counters[static_cast<Key>(key - first)]; });
}

/// Fills without first reading what it overwrites.
template <class Key>
HWY_INLINE void stream_fill(std::span<Key> out, Key key) {
  const hn::ScalableTag<Key> d;
  const std::size_t lanes = hn::Lanes(d);
  std::size_t at = -reinterpret_cast<std::uintptr_t>(out.data()) / sizeof(Key) % lanes;
  std::fill_n(out.begin(), at, key);
  for (; at + lanes <= out.size(); at += lanes) hn::Stream(hn::Set(d, key), d, out.data() + at);
  std::fill_n(out.data() + at, out.size() - at, key);
  hwy::FlushStream();
}

template <class Key>
void expand_runs(const u64* keys, const u64* ends, u64 first, std::span<Key> out) {
  constexpr std::size_t uncached_keys = std::size_t{1} << 16;
  const hn::ScalableTag<Key> d;
  const std::size_t lanes = hn::Lanes(d);
  for (std::size_t at = 0; at < out.size(); ++keys, ++ends) {
    const auto key = static_cast<Key>(*keys);
    const std::size_t end = std::min<u64>(*ends - first, out.size());
    if (end - at >= uncached_keys) {
      stream_fill(out.subspan(at, end - at), key);
    } else if (HWY_LIKELY(end + lanes <= out.size())) {
      // The overshoot is written over by the next run.
      for (; at < end; at += lanes) hn::StoreU(hn::Set(d, key), d, out.data() + at);
    } else {
      for (; at < end; ++at) out[at] = key;
    }
    at = end;
  }
}

template <class Key>
constexpr KeyOps<Key> ops{bounds<Key>,       common_bits<Key>,  is_sorted<Key>, gather<Key>,
                          restore<u32, Key>, restore<Key, Key>, count<Key>,     expand_runs<Key>};

const auto* tables() {
  static constexpr std::tuple all{ops<u32>, ops<u64>, i64{HWY_TARGET}};
  return &all;
}

}  // namespace
}  // namespace bitsieve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bitsieve::cpu {

BITSIEVE_DISPATCH_TABLES
BITSIEVE_KEYED_TABLE(KeyOps, key_ops)

i64 dispatched_target() {
  return best<i64>();
}

}  // namespace bitsieve::cpu
#endif
