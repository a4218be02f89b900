// The inner loops over plain arrays of keys.
#pragma once

#include <span>
#include <utility>

#include "kernels/core/range.hpp"
#include "kernels/cpu/block_pool.hpp"

namespace bitsieve::cpu {

template <class Key>
struct KeyOps {
  core::Bounds<Key> (*bounds)(Blocks<Key> keys, Key origin);
  /// The bits that all of the distances from the origin have, and those that any has.
  std::pair<Key, Key> (*common_bits)(std::span<const Key> keys, Key origin);
  /// Whether `key ^ flip` never decreases: flip the sign bit for signed keys, and all other bits
  /// to ask for descending order.
  bool (*is_sorted)(std::span<const Key> keys, Key flip);
  /// Writes each key's distance from `first`, over the key itself if need be.
  void (*gather)(Blocks<Key> keys, Key first, Key* offsets);
  /// The reverse of `gather`, for keys that were stored in 32 bits or in full.
  void (*restore_narrow)(std::span<const u32> offsets, Key first, Key* keys);
  void (*restore)(std::span<const Key> offsets, Key first, Key* keys);
  /// Adds one to `counters[key - first]` for each key.
  void (*count)(Blocks<Key> keys, Key first, u64* counters);
  /// Fills `out` with runs of equal keys: run `i` ends before position `ends[i]`, and `out` starts
  /// at position `first`, inside run 0.
  void (*expand_runs)(const u64* keys, const u64* ends, u64 first, std::span<Key> out);
};

template <class Key>
const KeyOps<Key>& key_ops();

/// The instruction set that these run on, as Highway numbers it.
i64 dispatched_target();

}  // namespace bitsieve::cpu
