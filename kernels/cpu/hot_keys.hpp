// Counting the most frequent keys on the spot, so that they never crowd a slice.
#pragma once

#include <bit>
#include <vector>

#include "kernels/core/mix.hpp"
#include "kernels/cpu/piece.hpp"
#include "kernels/cpu/simd/key_ops.hpp"

namespace bitsieve::cpu {

/// One thread's counts of the hot keys.
template <class Key>
class HotKeys {
 public:
  explicit HotKeys(const std::vector<Key>& hot) : keys_(hot) {
    if (hot.size() > max_compared_keys) {
      // A key has one slot to try, and the less frequent loser of a collision is simply not hot.
      // Idle slots hold a key that hashes elsewhere, so nothing matches them.
      keys_.assign(std::bit_ceil(8 * hot.size()), hot.front());
      shift_ = 64 - std::countr_zero(keys_.size());
      for (auto key = hot.rbegin(); key != hot.rend(); ++key) keys_[slot_of(*key, shift_)] = *key;
    }
    counts_.resize(keys_.size());
  }

  [[nodiscard]] bool empty() const { return keys_.empty(); }

  /// Counts the block's hot keys, and returns the others.
  Block<Key> filter(Block<Key> block) {
    Key* others = others_.take(2 * block_keys<Key>).data();
    const bool compared = keys_.size() <= max_compared_keys;
    return {others, compared ? filter_compared(block, others) : filter_hashed(block, others)};
  }

  [[nodiscard]] std::vector<Run<Key>> runs() const {
    std::vector<Run<Key>> runs;
    for (std::size_t slot = 0; slot < keys_.size(); ++slot) {
      if (counts_[slot] > 0) runs.push_back({keys_[slot], counts_[slot]});
    }
    return runs;
  }

 private:
  static std::size_t slot_of(Key key, int shift) { return key * core::golden_step >> shift; }

  std::size_t filter_compared(Block<Key> block, Key* others) {
    const KeyOps<Key>& ops = key_ops<Key>();
    if (ops.count_equal(block, keys_, counts_.data()) == block.size()) return 0;
    return ops.copy_others(block, keys_, others);
  }

  std::size_t filter_hashed(Block<Key> block, Key* others) {
    const Key* keys = keys_.data();
    u64* counts = counts_.data();
    const int shift = shift_;
    std::size_t size = 0;
#pragma GCC unroll 8
    for (const Key key : block) {
      const std::size_t slot = slot_of(key, shift);
      const u64 hit = keys[slot] == key;
      counts[slot] += hit;
      others[size] = key;
      size += 1 - hit;
    }
    return size;
  }

  std::vector<Key> keys_;
  std::vector<u64> counts_;
  int shift_ = 0;
  Buffer<Key> others_;
};

}  // namespace bitsieve::cpu
