#pragma once

#include <span>

#include "kernels/cpu/block_pool.hpp"

namespace bitsieve::cpu {

/// A cell for each value of a narrow range: one bit, two bits or a counter, as the depth needs.
/// A view; the words belong to the caller.
class Cells {
 public:
  /// The words that cover the values from some first to `reach` beyond it.
  static u64 words_for(u64 reach, core::Depth depth);

  /// `words` are zero, and `start` is the key that the first cell stands for.
  Cells(u64 start, core::Depth depth, std::span<u64> words);

  /// `first` is `start` as the keys are stored.
  template <class Key>
  void add(Blocks<Key> keys, Key first);
  void merge(const Cells& other);

  /// The cells from the `offset`th on, at most `count` of them. Both are multiples of 64.
  [[nodiscard]] Cells part(u64 offset, u64 count) const;

  [[nodiscard]] u64 start() const { return start_; }
  [[nodiscard]] u64 size() const { return counters_.size() + seen_.size() * 64; }
  [[nodiscard]] std::span<u64> seen() const { return seen_; }
  [[nodiscard]] std::span<u64> again() const { return again_; }
  [[nodiscard]] std::span<u64> counters() const { return counters_; }

 private:
  u64 start_;
  std::span<u64> seen_;
  std::span<u64> again_;
  std::span<u64> counters_;
};

}  // namespace bitsieve::cpu
