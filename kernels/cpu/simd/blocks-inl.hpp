// Walking lists of blocks. Highway includes this file once for each instruction set.
#if defined(BITSIEVE_BLOCKS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BITSIEVE_BLOCKS_INL
#undef BITSIEVE_BLOCKS_INL
#else
#define BITSIEVE_BLOCKS_INL
#endif

#include <hwy/highway.h>

#include "kernels/cpu/block_pool.hpp"
#include "kernels/support/compress-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::cpu::HWY_NAMESPACE {

using namespace bitsieve::HWY_NAMESPACE;

template <class Key>
HWY_INLINE void prefetch(const Key* keys, std::size_t count) {
  for (std::size_t i = 0; i < count; i += 64 / sizeof(Key)) __builtin_prefetch(keys + i);
}

/// Calls `visit(key)` for each key, unrolled a cache line at a time.
template <class Key, class Visit>
HWY_INLINE void for_each_key(Block<Key> block, const Key* prefetched, const Visit& visit) {
  constexpr std::size_t line_keys = 64 / sizeof(Key);
  std::size_t i = 0;
  for (; i + line_keys <= block.size(); i += line_keys) {
    __builtin_prefetch(prefetched + i);
#pragma GCC unroll 16
    for (std::size_t j = 0; j < line_keys; ++j) visit(block[i + j]);
  }
  for (; i < block.size(); ++i) visit(block[i]);
}

template <class Key, class Visit>
HWY_INLINE void for_each_key(Blocks<Key> blocks, const Visit& visit) {
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    for_each_key(blocks[i], block_after(blocks, i), visit);
  }
}

/// Calls `visit(d, i)` for whole vectors of `size` lanes, and then for single lanes.
template <class Lane, class Visit>
HWY_INLINE void for_each_vector(std::size_t size, const Visit& visit) {
  const hn::ScalableTag<Lane> d;
  std::size_t i = 0;
  const std::size_t lanes = hn::Lanes(d);
  const std::size_t whole = size - size % lanes;
#pragma GCC unroll 4
  for (; i < whole; i += lanes) visit(d, i);
  for (; i < size; ++i) visit(hn::CappedTag<Lane, 1>(), i);
}

}  // namespace bitsieve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
