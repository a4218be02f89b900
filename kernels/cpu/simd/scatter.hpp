// One thread's share of a partition.
#pragma once

#include <vector>

#include "kernels/cpu/block_pool.hpp"
#include "kernels/cpu/layout.hpp"

namespace bitsieve::cpu {

template <class Stored>
inline constexpr u32 line_keys = line_bytes / sizeof(Stored);

/// How many keys of its line lie before a place.
template <class Stored>
u32 keys_before(const Stored* place) {
  return reinterpret_cast<std::uintptr_t>(place) % line_bytes / sizeof(Stored);
}

/// Deals keys into the slices of a window. Each slice has a line of keys in cache, which is
/// streamed to a block when full, so that memory sees only whole cache lines and no reads.
/// `Stored` is narrower than `Key` where a slice's keys share their upper half.
template <class Key, class Stored>
class Scatter {
 public:
  struct Filled {
    u32 slice;
    Block<Stored> block;
  };

  Scatter(const Window<Key>& window, BlockPool& pool);

  void add(Blocks<Key> keys);
  /// The blocks filled since the last call, now safe for other threads to read.
  std::vector<Filled> take_filled();
  /// Counts every partly filled block as filled. No keys may follow.
  void finish();
  /// The keys that fell outside the window.
  [[nodiscard]] Blocks<Key> strays() const { return strays_; }

  // For the inner loop, which is compiled once for each instruction set:

  /// Where the next `count` keys of a slice go; at most a line's worth.
  Stored* claim(u32 slice, std::size_t count);
  void add_stray(Key key);

 private:
  Window<Key> window_;
  BlockStock stock_;
  Buffer<Stored> lines_;
  std::vector<Stored*> cursors_;  ///< for each slice, the next free place in its line
  std::vector<std::span<Stored>> open_;
  std::vector<Filled> filled_;
  std::vector<Block<Key>> strays_;
};

}  // namespace bitsieve::cpu
