// The inner loops of HotCounter.
#pragma once

#include <span>

#include "kernels/core/mix.hpp"
#include "kernels/cpu/piece.hpp"

namespace bitsieve::cpu {

inline std::size_t hot_slot(u64 key, int shift) {
  return key * core::golden_step >> shift;
}

/// Each counts a block's hot keys while it prefetches `next`, copies the other keys, and returns
/// how many those are. It may write one vector too many.
template <class Key>
struct HotOps {
  std::size_t (*count_range)(Block<Key> keys, const Key* next, core::Range<Key> hot, u64* counts,
                             Key* others);
  std::size_t (*count_compared)(Block<Key> keys, const Key* next, std::span<const Key> hot,
                                u64* counts, Key* others);
  std::size_t (*count_hashed)(Block<Key> keys, const Key* next, Run<Key>* table, int shift,
                              Key* others);
  /// The same, and faster where nearly every key is hot.
  std::size_t (*count_hashed_branching)(Block<Key> keys, const Key* next, Run<Key>* table,
                                        int shift, Key* others);
};

template <class Key>
const HotOps<Key>& hot_ops();

}  // namespace bitsieve::cpu
