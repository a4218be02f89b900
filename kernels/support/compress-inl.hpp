// Keeping some lanes of a vector. Highway includes this file once for each instruction set.
#if defined(BITSIEVE_COMPRESS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BITSIEVE_COMPRESS_INL
#undef BITSIEVE_COMPRESS_INL
#else
#define BITSIEVE_COMPRESS_INL
#endif

#include <hwy/highway.h>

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

/// Writes the kept lanes, and up to a whole vector in all. Returns the end of the kept ones.
template <class D, class V, class Mask>
HWY_INLINE hn::TFromD<D>* append_kept(D d, V lanes, Mask keep, hn::TFromD<D>* out) {
  hn::StoreU(compress(lanes, keep), d, out);
  return out + hn::CountTrue(d, keep);
}

}  // namespace bitsieve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
