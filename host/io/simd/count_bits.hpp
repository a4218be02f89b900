#pragma once

#include <span>

#include "kernels/core/portable.hpp"

namespace bitsieve::io {

struct BitCounts {
  u32 bits = 0;
  u32 runs = 0;  ///< of neighbouring bits
};

BitCounts count_bits(std::span<const u64> words);

}  // namespace bitsieve::io
