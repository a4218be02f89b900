#include "host/io/simd/count_bits.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/io/simd/count_bits.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bitsieve::io::HWY_NAMESPACE {
namespace {

BitCounts count(std::span<const u64> words) {
  BitCounts counts;
  u64 carry = 0;
  for (const u64 word : words) {
    counts.bits += core::popcount(word);
    counts.runs += core::popcount(word & ~(word << 1 | carry));
    carry = word >> 63;
  }
  return counts;
}

}  // namespace
}  // namespace bitsieve::io::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bitsieve::io {

HWY_EXPORT(count);

BitCounts count_bits(std::span<const u64> words) {
  return HWY_DYNAMIC_DISPATCH(count)(words);
}

}  // namespace bitsieve::io
#endif
