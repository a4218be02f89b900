// Counting the most frequent keys on the spot, so that they are never stored or moved.
#pragma once

#include <vector>

#include "kernels/core/bitmap.hpp"
#include "kernels/cpu/piece.hpp"
#include "kernels/cpu/sample.hpp"

namespace bitsieve::cpu {

/// For one thread. A few keys are found by comparing vectors, many through a hash table, and a
/// range by its offsets.
template <class Key>
class HotCounter {
 public:
  explicit HotCounter(const Hot<Key>& hot);

  /// Counts the hot keys of block `index`, and returns the others, which last until the next call.
  Block<Key> filter(Blocks<Key> blocks, std::size_t index);

  /// Gives the counts back. Two copies of a key tell a bitmap all that it can know, so those are
  /// returned as keys; the rest join `surplus`, if the depth has any use for them.
  std::vector<Key> settle(core::Depth depth, std::vector<Run<Key>>& surplus) const;

 private:
  std::optional<core::Range<Key>> range_;
  std::vector<Key> compared_;
  std::vector<u64> counts_;  ///< for `range_` or for `compared_`
  std::vector<Run<Key>> table_;
  int shift_ = 0;
  bool misses_are_rare_ = true;
  Buffer<Key> scratch_;
};

}  // namespace bitsieve::cpu
