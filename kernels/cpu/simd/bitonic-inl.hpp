// Batcher's sorting network (1968) inside one vector. Highway includes this file once for each
// instruction set.
#if defined(BITSIEVE_BITONIC_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BITSIEVE_BITONIC_INL
#undef BITSIEVE_BITONIC_INL
#else
#define BITSIEVE_BITONIC_INL
#endif

#include <hwy/highway.h>

#include "kernels/cpu/simd/blocks-inl.hpp"

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace bitsieve::cpu::HWY_NAMESPACE {

/// Whether one instruction finds the lesser of such lanes.
template <class Lane>
constexpr bool has_minimum = sizeof(Lane) < 8 || HWY_TARGET <= HWY_AVX3;

template <class D>
HWY_INLINE hn::Vec<D> partners_across(D d, hn::Vec<D> values, std::size_t flipped_bytes) {
#if HWY_TARGET == HWY_AVX2
  if (flipped_bytes == 16) return hn::SwapAdjacentBlocks(values);
#endif
  const hn::Repartition<u32, D> d32;
  const auto places = hn::Xor(hn::Iota(d32, 0), hn::Set(d32, static_cast<u32>(flipped_bytes / 4)));
  return hn::BitCast(
      d, hn::TableLookupLanes(hn::BitCast(d32, values), hn::IndicesFromVec(d32, places)));
}

/// Gives each lane the value of the lane whose number differs in the bits of `flipped`.
template <class D>
HWY_INLINE hn::Vec<D> partners_of(D d, hn::Vec<D> values, std::size_t flipped) {
  const hn::Repartition<u8, D> d8;
  const std::size_t bytes = flipped * sizeof(hn::TFromD<D>);
  // A shuffle within blocks of 16 bytes takes a fraction of the time of one across them.
  if (bytes < 16 || bytes % 4 != 0) {
    const auto order = hn::Xor(hn::Iota(d8, 0), hn::Set(d8, static_cast<u8>(bytes)));
    values = hn::BitCast(
        d, hn::TableLookupBytes(hn::BitCast(d8, values), hn::And(order, hn::Set(d8, 15))));
    return bytes < 16 ? values : partners_across(d, values, bytes / 16 * 16);
  }
  return partners_across(d, values, bytes);
}

/// Of each lane and its partner, the one with the bit `upper` in its number gets the greater value.
template <class D>
HWY_INLINE hn::Vec<D> exchange(D d, hn::Vec<D> values, std::size_t flipped, std::size_t upper) {
  const auto partners = partners_of(d, values, flipped);
  const auto is_upper = hn::TestBit(hn::Iota(d, 0), hn::Set(d, static_cast<hn::TFromD<D>>(upper)));
  if constexpr (!has_minimum<hn::TFromD<D>>)
    return hn::IfThenElse(hn::Xor(is_upper, hn::Lt(partners, values)), partners, values);
  return hn::IfThenElse(is_upper, hn::Max(values, partners), hn::Min(values, partners));
}

/// Orders each run of `Run` lanes that rises and then falls, or the reverse.
template <class D, std::size_t Run = hn::MaxLanes(D())>
HWY_INLINE hn::Vec<D> sort_bitonic(D d, hn::Vec<D> values) {
  if constexpr (Run == 1) {
    return values;
  } else {
    return sort_bitonic<D, Run / 2>(d, exchange(d, values, Run / 2, Run / 2));
  }
}

/// Orders each run of `Run` lanes.
template <class D, std::size_t Run = hn::MaxLanes(D())>
HWY_INLINE hn::Vec<D> sort_lanes(D d, hn::Vec<D> values) {
  if constexpr (Run == 1) {
    return values;
  } else {
    return sort_bitonic<D, Run / 2>(
        d, exchange(d, sort_lanes<D, Run / 2>(d, values), Run - 1, Run / 2));
  }
}

}  // namespace bitsieve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
