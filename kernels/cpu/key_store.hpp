#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "kernels/support/buffer.hpp"
#include "kernels/text_set.hpp"

namespace bitsieve::cpu {

/// Copies of keys, each behind its length. A key's place is the number of its page and its offset
/// there, which takes fewer bits than a pointer.
class KeyStore {
  static constexpr unsigned offset_bits = 23;
  static constexpr u64 full_page_bytes = u64{1} << offset_bits;

 public:
  static constexpr unsigned place_bits = 38;
  /// What that many bits reach, less a margin for the first pages, which are small.
  static constexpr u64 most_bytes = (u64{1} << place_bits) - 64 * full_page_bytes;

  u64 store(std::string_view key) {
    const auto length = static_cast<u32>(key.size());
    const std::size_t bytes = sizeof(length) + length;
    if (free_.size() < bytes) {
      next_place_ = pages_.size() << offset_bits;
      free_ = pages_.emplace_back().take(std::max(next_page_bytes(), bytes));
      bytes_ += free_.size();
    }
    std::memcpy(free_.data(), &length, sizeof(length));
    key.copy(free_.data() + sizeof(length), length);
    free_ = free_.subspan(bytes);
    next_place_ += bytes;
    return next_place_ - bytes;
  }

  /// The most that it takes once these keys are stored too.
  [[nodiscard]] u64 bytes_with(TextSet::Keys keys) const {
    u64 more = 0;
    for (const std::string_view key : keys) more += sizeof(u32) + key.size();
    return more <= free_.size() ? bytes_ : bytes_ + more + next_page_bytes();
  }

  [[nodiscard]] std::string_view key_at(u64 place) const {
    u32 length = 0;
    std::memcpy(&length, at(place), sizeof(length));
    return {at(place) + sizeof(length), length};
  }

  void prefetch(u64 place, std::size_t likely_length) const {
    __builtin_prefetch(at(place));
    __builtin_prefetch(at(place) + sizeof(u32) + likely_length);
  }

 private:
  [[nodiscard]] const char* at(u64 place) const {
    return pages_[place >> offset_bits].data() + place % full_page_bytes;
  }
  [[nodiscard]] u64 next_page_bytes() const {
    return std::clamp<u64>(std::bit_floor(bytes_ / 2), 32 << 10, full_page_bytes);
  }

  std::vector<Buffer<char>> pages_;
  std::span<char> free_;
  u64 next_place_ = 0;
  u64 bytes_ = 0;
};

}  // namespace bitsieve::cpu
