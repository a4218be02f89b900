#include "kernels/cpu/simd/key_ops.hpp"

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
  core::Bounds<Key> found;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    prefetch(block_after(keys, i), keys[i].size());
    for (const Key key : keys[i]) found.include(static_cast<Key>(key - origin));
  }
  return found;
}

template <class Key>
bool is_sorted(std::span<const Key> keys, Key flip) {
  constexpr std::size_t step = 256;  // unsorted keys are found out at once
  for (std::size_t first = 1; first < keys.size(); first += step) {
    const std::size_t end = std::min(first + step, keys.size());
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
  for (std::size_t i = 0; i < keys.size(); ++i) {
    prefetch(block_after(keys, i), keys[i].size());
    restore<Key, Key>(keys[i], -first, offsets);
    offsets += keys[i].size();
  }
}

template <class Key>
void count(Blocks<Key> keys, Key first, u64* counters) {
  for_each_key(keys, [=](Key key) HWY_ATTR { ++counters[static_cast<Key>(key - first)]; });
}

template <class Key>
std::size_t count_equal(Block<Key> keys, std::span<const Key> wanted, u64* counts) {
  std::size_t matched = 0;
  for (std::size_t i = 0; i < wanted.size() && matched < keys.size(); ++i) {
    const Key target = wanted[i];
    Key copies = 0;
#pragma GCC unroll 4
    for (const Key key : keys) copies += key == target;
    counts[i] += copies;
    matched += copies;
  }
  return matched;
}

template <class Key>
std::size_t copy_others(Block<Key> keys, std::span<const Key> wanted, Key* others) {
  Key* end = others;
  for_each_vector<Key>(keys.size(), [&](auto d, std::size_t i) HWY_ATTR {
    const auto values = hn::LoadU(d, keys.data() + i);
    auto other = hn::Eq(values, values);
    for (const Key key : wanted) other = hn::AndNot(hn::Eq(values, hn::Set(d, key)), other);
    end = append_kept(d, values, other, end);
  });
  return static_cast<std::size_t>(end - others);
}

template <class Key>
void expand_runs(const u64* keys, const u64* ends, u64 first, std::span<Key> out) {
  const hn::ScalableTag<Key> d;
  const std::size_t lanes = hn::Lanes(d);
  for (std::size_t at = 0; at < out.size(); ++keys, ++ends) {
    const auto key = static_cast<Key>(*keys);
    const std::size_t end = std::min<u64>(*ends - first, out.size());
    if (HWY_LIKELY(end + lanes <= out.size())) {
      // The overshoot is written over by the next run.
      for (; at < end; at += lanes) hn::StoreU(hn::Set(d, key), d, out.data() + at);
    } else {
      for (; at < end; ++at) out[at] = key;
    }
    at = end;
  }
}

template <class Key>
constexpr KeyOps<Key> ops{bounds<Key>,       is_sorted<Key>,    gather<Key>,
                          restore<u32, Key>, restore<Key, Key>, count<Key>,
                          count_equal<Key>,  copy_others<Key>,  expand_runs<Key>};

const auto* tables() {
  static constexpr std::tuple all{ops<u32>, ops<u64>};
  return &all;
}

}  // namespace
}  // namespace bitsieve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bitsieve::cpu {

BITSIEVE_DISPATCH_TABLES(best)

template <class Key>
const KeyOps<Key>& key_ops() {
  return best<KeyOps<Key>>();
}
template const KeyOps<u32>& key_ops();
template const KeyOps<u64>& key_ops();

}  // namespace bitsieve::cpu
#endif
