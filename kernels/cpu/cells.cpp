#include "kernels/cpu/cells.hpp"

#include <algorithm>

#include "kernels/cpu/simd/key_ops.hpp"
#include "kernels/cpu/simd/mark_ops.hpp"

namespace bitsieve::cpu {

u64 Cells::words_for(u64 reach, core::Depth depth) {
  if (depth == core::Depth::count) return reach + 1;
  return (core::word_of<u64>(reach) + 1) * (depth == core::Depth::seen_again ? 2 : 1);
}

Cells::Cells(u64 start, core::Depth depth, std::span<u64> words) : start_(start) {
  switch (depth) {
    case core::Depth::seen: seen_ = words; break;
    case core::Depth::seen_again:
      seen_ = words.first(words.size() / 2);
      again_ = words.last(words.size() / 2);
      break;
    case core::Depth::count: counters_ = words; break;
  }
}

template <class Key>
void Cells::add(Blocks<Key> keys, Key first) {
  if (!counters_.empty()) {
    key_ops<Key>().count(keys, first, counters_.data());
  } else if (!again_.empty()) {
    mark_ops<Key>().mark_twice(keys, first, seen_.data(), again_.data());
  } else {
    mark_ops<Key>().mark(keys, first, seen_.data());
  }
}

template void Cells::add(Blocks<u32>, u32);
template void Cells::add(Blocks<u64>, u64);

void Cells::merge(const Cells& other) {
  for (std::size_t i = 0; i < again_.size(); ++i) {
    again_[i] |= other.again_[i] | (seen_[i] & other.seen_[i]);
  }
  for (std::size_t i = 0; i < seen_.size(); ++i) seen_[i] |= other.seen_[i];
  for (std::size_t i = 0; i < counters_.size(); ++i) counters_[i] += other.counters_[i];
}

Cells Cells::part(u64 offset, u64 count) const {
  const auto cut = [&](std::span<u64> words, u64 cells_per_word) {
    if (words.empty()) return words;
    const std::span<u64> rest = words.subspan(offset / cells_per_word);
    return rest.first(std::min(rest.size(), count / cells_per_word));
  };
  Cells part = *this;
  part.start_ += offset;
  part.seen_ = cut(seen_, 64);
  part.again_ = cut(again_, 64);
  part.counters_ = cut(counters_, 1);
  return part;
}

}  // namespace bitsieve::cpu
