// The outermost set bits of words that have some.
#pragma once

#include <bit>
#include <span>

#include "kernels/core/bitmap.hpp"

namespace bitsieve {

inline u64 first_bit(std::span<const u64> words) {
  std::size_t word = 0;
  while (words[word] == 0) ++word;
  return word * core::word_bits<u64> + std::countr_zero(words[word]);
}

inline u64 last_bit(std::span<const u64> words) {
  std::size_t word = words.size() - 1;
  while (words[word] == 0) --word;
  return word * core::word_bits<u64> + std::bit_width(words[word]) - 1;
}

}  // namespace bitsieve
