// Set algebra on ascending lists of 16-bit values. Each function may read a vector past the end of
// its lists, and write one past its result. Highway includes this file once for each instruction
// set.
#if defined(BITSIEVE_LISTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BITSIEVE_LISTS_INL
#undef BITSIEVE_LISTS_INL
#else
#define BITSIEVE_LISTS_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "kernels/cpu/simd/bitonic-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::cpu::HWY_NAMESPACE {

using List = std::span<const u16>;
using ListTag = hn::CappedTag<u16, 32>;
using ListVector = hn::Vec<ListTag>;

inline constexpr std::size_t list_slack = 64;

#if HWY_TARGET == HWY_SCALAR
template <bool Shared>
HWY_INLINE u16* filter_list(List list, List other, u16* out) {
  return Shared ? std::set_intersection(list.begin(), list.end(), other.begin(), other.end(), out)
                : std::set_difference(list.begin(), list.end(), other.begin(), other.end(), out);
}

HWY_INLINE void merge_lists(List a, List b, u16* out) {
  std::merge(a.begin(), a.end(), b.begin(), b.end(), out);
}
#else
using PairTag = hn::Repartition<u32, ListTag>;

/// Writes the values of `list` that `other` has or, unless `Shared`, lacks. Each value of `other`
/// is compared with the one vector of `list` that could hold it, so `other` is best the shorter.
template <bool Shared>
HWY_INLINE u16* filter_list(List list, List other, u16* out) {
  constexpr std::size_t group = 8;
  const ListTag d;
  std::size_t next = 0;
  for (std::size_t i = 0; i < list.size(); i += hn::Lanes(d)) {
    const std::size_t count = std::min(hn::Lanes(d), list.size() - i);
    const ListVector values = hn::LoadU(d, list.data() + i);
    const ListVector swapped = partners_of(d, values, 1);
    const u16 last = list[i + count - 1];
    // Each lane's least difference from any value. Two values are broadcast by a mere load.
    ListVector least = hn::Set(d, 1);
    ListVector least_swapped = least;
    const auto load_pair = [&](std::size_t at) HWY_ATTR {
      u32 pair = 0;
      std::memcpy(&pair, other.data() + at, sizeof(pair));
      return hn::BitCast(d, hn::Set(PairTag(), pair));
    };
    const auto compare_group = [&](std::size_t at) HWY_ATTR {
      const std::array pairs{load_pair(at), load_pair(at + 2), load_pair(at + 4),
                             load_pair(at + 6)};
      const auto least_from = [&](ListVector v) HWY_ATTR {
        return hn::Min(hn::Min(hn::Xor(v, pairs[0]), hn::Xor(v, pairs[1])),
                       hn::Min(hn::Xor(v, pairs[2]), hn::Xor(v, pairs[3])));
      };
      least = hn::Min(least, least_from(values));
      least_swapped = hn::Min(least_swapped, least_from(swapped));
    };
    for (; next + group <= other.size() && other[next + group - 1] <= last; next += group)
      compare_group(next);
    // The rest lies within a group, which may be needed again for the next vector.
    if (other.size() >= group) {
      compare_group(std::min(next, other.size() - group));
    } else {
      for (const u16 value : other) least = hn::Min(least, hn::Xor(values, hn::Set(d, value)));
    }
    const auto shared = hn::Eq(hn::Min(least, partners_of(d, least_swapped, 1)), hn::Zero(d));
    const auto valid = hn::FirstN(d, count);
    out = append_kept(d, values, Shared ? hn::And(shared, valid) : hn::AndNot(shared, valid), out);
  }
  return out;
}

/// Neither list is empty. A vector of the greatest values so far is carried along, and meets the
/// next vector of whichever list is behind (Inoue and others, 2007).
HWY_INLINE void merge_lists(List a, List b, u16* out) {
  const ListTag d;
  const std::size_t lanes = hn::Lanes(d);
  const auto load = [&](const u16* values, std::size_t left) HWY_ATTR {
    return hn::IfThenElse(hn::FirstN(d, std::min(left, lanes)), hn::LoadU(d, values),
                          hn::Set(d, 0xffff));
  };
  const u16* const end = out + a.size() + b.size();
  ListVector carried = load(a.data(), a.size());
  ListVector fresh = load(b.data(), b.size());
  for (std::size_t in_a = lanes, in_b = lanes;;) {
    const ListVector reversed = hn::Reverse(d, fresh);
    hn::StoreU(sort_bitonic(d, hn::Min(carried, reversed)), d, out);
    out += lanes;
    if (out >= end) return;
    carried = sort_bitonic(d, hn::Max(carried, reversed));
    if (in_a >= a.size() && in_b >= b.size()) return hn::StoreU(carried, d, out);

    constexpr u32 spent = 1 << 16;
    const bool from_a = (in_a < a.size() ? a[in_a] : spent) <= (in_b < b.size() ? b[in_b] : spent);
    fresh = load(from_a ? a.data() + in_a : b.data() + in_b,
                 from_a ? a.size() - in_a : b.size() - in_b);
    in_a += from_a ? lanes : 0;
    in_b += from_a ? 0 : lanes;
  }
}
#endif

HWY_INLINE u16* intersect_lists(List a, List b, u16* out) {
  return a.size() >= b.size() ? filter_list<true>(a, b, out) : filter_list<true>(b, a, out);
}

/// Writes the values that either list has or, unless `KeepShared`, that only one has. `scratch` has
/// room for both lists and the slack.
template <bool KeepShared>
HWY_INLINE u16* unite_lists(List a, List b, u16* scratch, u16* out) {
  const ListTag d;
  const std::size_t size = a.size() + b.size();
  u16* const merged = scratch + hn::Lanes(d);
  merge_lists(a, b, merged);
  merged[-1] = ~std::min(a.front(), b.front());
  if (!KeepShared) merged[size] = ~std::max(a.back(), b.back());
  for (std::size_t i = 0; i < size; i += hn::Lanes(d)) {
    const ListVector values = hn::LoadU(d, merged + i);
    auto dropped = hn::Eq(values, hn::LoadU(d, merged + i - 1));
    if (!KeepShared) dropped = hn::Or(dropped, hn::Eq(values, hn::LoadU(d, merged + i + 1)));
    const auto valid = hn::FirstN(d, std::min(hn::Lanes(d), size - i));
    out = append_kept(d, values, hn::AndNot(dropped, valid), out);
  }
  return out;
}

}  // namespace bitsieve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
