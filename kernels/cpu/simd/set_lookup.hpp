// Looking many keys up in a set, with their cache misses overlapping.
#pragma once

#include <span>

#include "kernels/core/set.hpp"

namespace bitsieve::cpu {

/// Narrows the search of a directory. The slices whose distance from the first, shifted right, is
/// `i` lie from `starts[i]` to `starts[i + 1]`.
struct SliceIndex {
  unsigned shift;
  const u64* starts;
};

/// All of a set as one bitmap, from the start of its first slice. A word of zeros follows it.
struct FlatSet {
  i64 first_slice;
  u64 slices;
  const u64* words;
};

template <class Key>
struct LookupOps {
  /// The set is not empty.
  void (*contains)(core::SetView set, SliceIndex index, std::span<const Key> keys, bool is_signed,
                   u8* found);
  void (*contains_flat)(FlatSet set, std::span<const Key> keys, bool is_signed, u8* found);
};

template <class Key>
const LookupOps<Key>& lookup_ops();

}  // namespace bitsieve::cpu
