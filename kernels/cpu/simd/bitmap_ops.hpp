// The inner loops over cache-sized bitmaps.
#pragma once

#include <span>

#include "kernels/cpu/block_pool.hpp"

namespace bitsieve::cpu {

/// Bit `i` of a plane stands for the key `first + i`.
template <class Key>
struct MarkOps {
  void (*mark)(Blocks<Key> keys, Key first, u64* seen);
  void (*mark_twice)(Blocks<Key> keys, Key first, u64* seen, u64* again);
  /// Also lists the offset of each key whose bit was set already, and returns how many.
  std::size_t (*mark_and_list)(Blocks<Key> keys, Key first, u64* seen, u32* repeats);
  /// Writes the key of each set bit. If there are `extras`, the `i`th is followed by `extras[i]`
  /// more copies.
  void (*extract)(std::span<const u64> plane, Key first, const u32* extras, Key* out);
};

struct PlaneOps {
  u64 (*count_bits)(std::span<const u64> plane);
  /// Adds one to `extras[i]` for each repeat of the `i`th set bit. `ranks` is as long as `plane`.
  void (*count_repeats)(std::span<const u64> plane, std::span<const u32> repeats, u32* ranks,
                        u32* extras);
};

template <class Key>
const MarkOps<Key>& mark_ops();

const PlaneOps& plane_ops();

}  // namespace bitsieve::cpu
