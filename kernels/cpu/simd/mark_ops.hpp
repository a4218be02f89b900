// Setting bits in cache-sized planes.
#pragma once

#include "kernels/cpu/block_pool.hpp"

namespace bitsieve::cpu {

/// Bit `i` of a plane stands for the key `first + i`.
template <class Key>
struct MarkOps {
  void (*mark)(Blocks<Key> keys, Key first, u64* seen);
  void (*mark_twice)(Blocks<Key> keys, Key first, u64* seen, u64* again);
  /// Also lists the offset of each key whose bit was set already, and returns how many. `repeats`
  /// has room for every key.
  std::size_t (*mark_and_list)(Blocks<Key> keys, Key first, u64* seen, u32* repeats);
};

template <class Key>
const MarkOps<Key>& mark_ops();

}  // namespace bitsieve::cpu
