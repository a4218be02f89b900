// The unit of work: all the keys of one stretch of the order.
#pragma once

#include <variant>
#include <vector>

#include "kernels/core/range.hpp"
#include "kernels/cpu/block_pool.hpp"
#include "kernels/cpu/cells.hpp"

namespace bitsieve::cpu {

template <class Key>
struct Run {
  Key key;
  u64 count;
};

/// Keys in no order.
template <class Key>
struct Bag {
  /// Holds every key, and starts where their order starts. It need not be tight.
  core::Range<Key> range{};
  /// The upper half of keys of which only the lower half is stored.
  u64 upper = 0;
  bool pooled = true;  ///< whether the blocks go back to the pool once they are read
  std::vector<Block<Key>> blocks{};
  u64 size = 0;
  /// The side table of counts: further copies of keys that are in the blocks too.
  std::vector<Run<Key>> surplus{};

  void add(Block<Key> block) {
    blocks.push_back(block);
    size += block.size();
  }
};

/// The keys of an array, which must outlive the bag.
template <class Key>
Bag<Key> view_as_bag(std::span<const Key> keys, bool is_signed) {
  return {.range = {core::origin_of<Key>(is_signed), ~Key{0}},
          .pooled = false,
          .blocks = cut_into_blocks(keys),
          .size = keys.size()};
}

using Piece = std::variant<Bag<u32>, Bag<u64>, Cells>;

/// Adds a bag's keys, and its surplus, to cells that start at `first`.
template <class Key>
void pour(const Bag<Key>& bag, Key first, Cells& cells) {
  cells.add<Key>(bag.blocks, first);
  for (const auto [key, count] : bag.surplus)
    cells.counters()[static_cast<Key>(key - first)] += count;
}

}  // namespace bitsieve::cpu
