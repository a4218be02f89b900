// Keeping some lanes of a vector. Highway includes this file once for each instruction set.
#if defined(BITSIEVE_COMPRESS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BITSIEVE_COMPRESS_INL
#undef BITSIEVE_COMPRESS_INL
#else
#define BITSIEVE_COMPRESS_INL
#endif

#include <hwy/highway.h>

#include "kernels/support/bits.hpp"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Whether compressing bytes is a single instruction.
inline constexpr bool compresses_bytes = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL;

/// As hn::Compress. That zeroes the unused lanes, and on Zen 5 the zeroing form waits for the last
/// value of its destination register, which makes a loop around it more than twice as slow.
template <class V, class Mask>
HWY_INLINE V compress(V lanes, Mask keep) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  constexpr std::size_t lane_bytes = sizeof(V) == 64 ? sizeof(hn::TFromV<V>) : 0;
  if constexpr (lane_bytes == 1)
    return V{_mm512_mask_compress_epi8(lanes.raw, keep.raw, lanes.raw)};
  if constexpr (lane_bytes == 2)
    return V{_mm512_mask_compress_epi16(lanes.raw, keep.raw, lanes.raw)};
  if constexpr (lane_bytes == 4)
    return V{_mm512_mask_compress_epi32(lanes.raw, keep.raw, lanes.raw)};
  if constexpr (lane_bytes == 8)
    return V{_mm512_mask_compress_epi64(lanes.raw, keep.raw, lanes.raw)};
#endif
  return hn::Compress(lanes, keep);
}

/// A constant that the compiler cannot see. GCC turns a product with one that it can into shifts
/// and sums, which take longer in vectors.
template <class D>
HWY_INLINE auto opaque(D d, hn::TFromD<D> value) {
  const volatile hn::TFromD<D> hidden = value;
  return hn::Set(d, hidden);
}

/// A bit for each lane.
template <class D, class Mask>
HWY_INLINE u64 bits_of(D d, Mask mask) {
  u64 bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<u8*>(&bits));
  return bits;
}

#if HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 && HWY_TARGET <= HWY_SSSE3
/// Writes the kept lanes, and up to a whole vector in all. Returns the end of the kept ones.
/// The lanes are wider than bytes, and either one or a whole vector.
/// Without AVX-512 that takes a table of shuffles, and GCC copies Highway 1.0's to the stack each
/// time.
template <class D, class V, class Mask>
HWY_INLINE hn::TFromD<D>* append_kept(D d, V lanes, Mask keep, hn::TFromD<D>* out) {
  using Lane = hn::TFromD<D>;
  constexpr std::size_t bytes = hn::MaxLanes(d) * sizeof(Lane);
  if constexpr (hn::MaxLanes(d) == 1) {
    hn::StoreU(lanes, d, out);
    return out + hn::CountTrue(d, keep);
  } else {
    // Eight units at a time, each a lane or a part of one.
    using Unit = std::conditional_t<bytes == 32 && sizeof(Lane) >= 4, u32, u16>;
    const hn::Repartition<Unit, D> units;
    const hn::Full128<u16> eight;
    const auto values = hn::BitCast(units, lanes);
    const u64 bits = bits_of(units, hn::MaskFromVec(hn::BitCast(units, hn::VecFromMask(d, keep))));
    auto* const to = reinterpret_cast<Unit*>(out);
    const auto put = [&](auto half, u64 byte, Unit* place) HWY_ATTR {
      const auto order = hn::Load(eight, places_of_bits<0x0202, 0x0100>[byte].data());
      hn::StoreU(hn::TableLookupBytes(half, order), eight, place);
    };
    if constexpr (sizeof(Unit) == 4) {
      const auto order = hn::PromoteTo(units, hn::Load(eight, places_of_bits<>[bits].data()));
      hn::StoreU(hn::TableLookupLanes(values, hn::IndicesFromVec(units, order)), units, to);
    } else if constexpr (bytes == 32) {
      put(hn::LowerHalf(values), bits & 0xff, to);
      put(hn::UpperHalf(eight, values), bits >> 8, to + core::popcount(bits & 0xff));
    } else {
      put(values, bits, to);
    }
    return reinterpret_cast<Lane*>(to + core::popcount(bits));
  }
}
#else
template <class D, class V, class Mask>
HWY_INLINE hn::TFromD<D>* append_kept(D d, V lanes, Mask keep, hn::TFromD<D>* out) {
  hn::StoreU(compress(lanes, keep), d, out);
  return out + hn::CountTrue(d, keep);
}
#endif

}  // namespace bitsieve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
