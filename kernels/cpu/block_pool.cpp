#include "kernels/cpu/block_pool.hpp"

#include <algorithm>

namespace bitsieve::cpu {
namespace {

constexpr std::size_t page_words = huge_page_bytes / sizeof(u64);
constexpr std::size_t page_blocks = huge_page_bytes / block_bytes;

}  // namespace

void BlockPool::restock(std::vector<void*>& stock) {
  const std::scoped_lock lock(mutex_);
  if (free_.empty()) {
    u64* page = allocate_pages(page_words).data();
    for (std::size_t i = page_blocks; i-- > 0;) stock.push_back(page + i * block_keys<u64>);
    return;
  }
  const auto first = free_.end() - static_cast<std::ptrdiff_t>(std::min(free_.size(), page_blocks));
  stock.insert(stock.end(), first, free_.end());
  free_.erase(first, free_.end());
}

std::span<u64> BlockPool::allocate_words(std::size_t count) {
  std::unique_lock lock(mutex_);
  if (spare_words_.size() < count) spare_words_ = allocate_pages(core::round_up(count, page_words));
  const std::span<u64> words = spare_words_.first(count);
  spare_words_ = spare_words_.subspan(count);
  lock.unlock();
  std::fill(words.begin(), words.end(), 0);
  return words;
}

void BlockPool::release(std::span<void* const> stock) {
  const std::scoped_lock lock(mutex_);
  free_.insert(free_.end(), stock.begin(), stock.end());
}

std::span<u64> BlockPool::allocate_pages(std::size_t words) {
  return pages_.emplace_back().take(words);
}

}  // namespace bitsieve::cpu
