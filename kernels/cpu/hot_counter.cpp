#include "kernels/cpu/hot_counter.hpp"

#include <algorithm>
#include <bit>

#include "kernels/cpu/simd/hot_ops.hpp"

namespace bitsieve::cpu {

template <class Key>
HotCounter<Key>::HotCounter(const Hot<Key>& hot) : range_(hot.range) {
  if (range_) {
    counts_.resize(u64{range_->reach} + 1);
  } else if (hot.keys.size() <= max_compared_keys) {
    compared_ = hot.keys;
    counts_.resize(compared_.size());
  } else {
    // A key has one slot to try, and the less frequent loser of a collision is simply not hot.
    // Idle slots cost no cache. They hold a key that hashes elsewhere, so nothing matches them.
    const u64 slots = std::min<u64>({64 * hot.keys.size(), hot.expected_total / 32, 1 << 16});
    table_.assign(std::bit_ceil(std::max(slots, 2 * hot.keys.size())), {hot.keys.front(), 0});
    shift_ = 64 - std::countr_zero(table_.size());
    for (auto key = hot.keys.rbegin(); key != hot.keys.rend(); ++key) {
      table_[hot_slot(*key, shift_)].key = *key;
    }
  }
}

template <class Key>
Block<Key> HotCounter<Key>::filter(Blocks<Key> blocks, std::size_t index) {
  const HotOps<Key>& ops = hot_ops<Key>();
  const Block<Key> block = blocks[index];
  const Key* next = block_after(blocks, index);
  Key* others = scratch_.take(2 * block_keys<Key>).data();
  if (range_) return {others, ops.count_range(block, next, *range_, counts_.data(), others)};
  if (table_.empty())
    return {others, ops.count_compared(block, next, compared_, counts_.data(), others)};

  const auto count = misses_are_rare_ ? ops.count_hashed_branching : ops.count_hashed;
  const std::size_t misses = count(block, next, table_.data(), shift_, others);
  misses_are_rare_ = misses < block.size() / 16;
  return {others, misses};
}

template <class Key>
std::vector<Key> HotCounter<Key>::settle(core::Depth depth, std::vector<Run<Key>>& surplus) const {
  std::vector<Key> copies;
  const auto settle_key = [&](Key key, u64 count) {
    for (u64 copy = 0; copy < std::min<u64>(count, 2); ++copy) copies.push_back(key);
    if (count > 2 && depth == core::Depth::count) surplus.push_back({key, count - 2});
  };
  for (const auto [key, count] : table_) settle_key(key, count);
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    settle_key(range_ ? static_cast<Key>(range_->first + i) : compared_[i], counts_[i]);
  }
  return copies;
}

template class HotCounter<u32>;
template class HotCounter<u64>;

}  // namespace bitsieve::cpu
