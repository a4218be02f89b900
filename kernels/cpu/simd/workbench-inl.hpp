// Working out one slice of a set. Highway includes this file once for each instruction set.
#if defined(BITSIEVE_WORKBENCH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BITSIEVE_WORKBENCH_INL
#undef BITSIEVE_WORKBENCH_INL
#else
#define BITSIEVE_WORKBENCH_INL
#endif

#include <algorithm>
#include <array>

#include "kernels/core/set.hpp"
#include "kernels/cpu/simd/lists-inl.hpp"
#include "kernels/cpu/simd/plane_ops.hpp"
#include "kernels/set_image.hpp"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::cpu::HWY_NAMESPACE {

using core::Members;

inline constexpr u32 slice_words = core::set_slice_words;

HWY_INLINE List list_of(Members members) {
  return {members.list(), members.size};
}

/// Writes `operation` of two bitmaps, unless `out` is null, and returns the number of its bits.
template <SetOperation Operation>
HWY_INLINE u32 combine_bitmaps(const u64* a, const u64* b, u64* out) {
  const hn::ScalableTag<u64> d;
  const auto vector_at = [&](std::size_t i) HWY_ATTR {
    const auto x = hn::LoadU(d, a + i);
    const auto y = hn::LoadU(d, b + i);
    const auto words = Operation == SetOperation::set_and   ? hn::And(x, y)
                       : Operation == SetOperation::set_or  ? hn::Or(x, y)
                       : Operation == SetOperation::set_xor ? hn::Xor(x, y)
                                                            : hn::AndNot(y, x);
    if (out != nullptr) hn::StoreU(words, d, out + i);
    return words;
  };
  // Carry-save adders leave one vector in four to be counted (Harley and Seal).
  using Words = hn::Vec<decltype(d)>;
  const auto carry = [](Words& sum, Words x, Words y) HWY_ATTR {
    const Words odd = hn::Xor(x, y);
    const Words carried = hn::Or(hn::And(x, y), hn::And(odd, sum));
    sum = hn::Xor(sum, odd);
    return carried;
  };
  const std::size_t lanes = hn::Lanes(d);
  Words ones = hn::Zero(d);
  Words twos = ones;
  Words fours = ones;
  for (std::size_t i = 0; i < slice_words; i += 4 * lanes) {
    const Words first = carry(ones, vector_at(i), vector_at(i + lanes));
    const Words second = carry(ones, vector_at(i + 2 * lanes), vector_at(i + 3 * lanes));
    fours = hn::Add(fours, hn::PopulationCount(carry(twos, first, second)));
  }
  const auto sum = [&](Words counts) HWY_ATTR { return hn::GetLane(hn::SumOfLanes(d, counts)); };
  return static_cast<u32>(4 * sum(fours) + 2 * sum(hn::PopulationCount(twos)) +
                          sum(hn::PopulationCount(ones)));
}

/// Where one slice after another is worked out, in the L1 cache. A result lasts until the next.
class Workbench {
 public:
  /// `result` is the set that it will be appended to, if any.
  template <SetOperation Operation>
  HWY_INLINE Members combine(Members a, Members b, SetImage* result) {
    if (core::is_list(a.size) && core::is_list(b.size)) return combine_lists<Operation>(a, b);
    if (core::is_full(a.size) || core::is_full(b.size)) return combine_full<Operation>(a, b);
    if (Operation != SetOperation::set_minus && core::is_list(b.size)) std::swap(a, b);
    if (core::is_list(a.size) && !core::keeps_second(Operation))
      return probe(list_of(a), b.bitmap(), Operation == SetOperation::set_and);
    if (core::is_list(a.size)) return patch<Operation>(b.bitmap(), list_of(a));
    if (core::is_list(b.size)) return patch<Operation>(a.bitmap(), list_of(b));
    u64* const words = result != nullptr ? result->next_bitmap() : bitmap_.data();
    return settle(words, combine_bitmaps<Operation>(a.bitmap(), b.bitmap(), words));
  }

  /// Takes the keys of one slice off the front of ascending keys.
  template <class Key>
  HWY_INLINE Members take_slice(std::span<const Key>& keys) {
    const auto in_slice = [first = keys[0]](Key key) {
      return (key ^ first) < core::set_slice_values;
    };
    std::size_t i = 1;
    if (keys.size() <= core::max_listed || !in_slice(keys[core::max_listed])) {
      u32 size = 1;
      list_[0] = static_cast<u16>(keys[0]);
      for (; i < keys.size() && in_slice(keys[i]); ++i) {
        list_[size] = static_cast<u16>(keys[i]);
        size += keys[i] != keys[i - 1];
      }
      keys = keys.subspan(i);
      return {size, list_.data()};
    }
    const std::size_t count =
        core::count_while(keys.size(), [&](auto at) { return in_slice(keys[at]); });
    bitmap_.fill(0);
    apply<SetOperation::set_or>(keys.first(count));
    keys = keys.subspan(count);
    return settle(bitmap_.data());
  }

  /// The members of words that start at word `offset` of their slice.
  HWY_INLINE Members take_words(std::span<const u64> words, std::size_t offset) {
    if (words.size() == slice_words) return settle(words.data());
    bitmap_.fill(0);
    std::copy(words.begin(), words.end(), bitmap_.data() + offset);
    return settle(bitmap_.data());
  }

 private:
  template <SetOperation Operation>
  HWY_INLINE Members combine_lists(Members first, Members second) {
    const List a = list_of(first);
    List b = list_of(second);
    if constexpr (Operation == SetOperation::set_and) {
      return listed(intersect_lists(a, b, list_.data()));
    } else if constexpr (Operation == SetOperation::set_minus) {
      if (b.size() > 4 * a.size()) b = {merged_.data(), intersect_lists(a, b, merged_.data())};
      return listed(filter_list<false>(a, b, list_.data()));
    } else {
      if (core::is_list(first.size + second.size)) {
        return listed(
            unite_lists<Operation == SetOperation::set_or>(a, b, merged_.data(), list_.data()));
      }
      bitmap_.fill(0);
      apply<SetOperation::set_or>(a);
      apply<Operation>(b);
      return settle(bitmap_.data());
    }
  }

  template <SetOperation Operation>
  Members combine_full(Members a, Members b) {
    const Members other = core::is_full(a.size) ? b : a;
    if (Operation == SetOperation::set_and) return other;
    if (Operation == SetOperation::set_or) return {core::set_slice_values};
    if (core::is_full(other.size) ||
        (Operation == SetOperation::set_minus && core::is_full(b.size)))
      return {};
    bitmap_.fill(~u64{0});
    if (core::is_list(other.size)) {
      apply<SetOperation::set_xor>(list_of(other));
    } else {
      combine_bitmaps<SetOperation::set_xor>(bitmap_.data(), other.bitmap(), bitmap_.data());
    }
    return settle(bitmap_.data(), core::set_slice_values - other.size);
  }

  HWY_INLINE Members probe(List list, const u64* bitmap, bool wanted) {
    u32 size = 0;
#pragma GCC unroll 4
    for (const u16 low : list) {
      list_[size] = low;
      size += ((bitmap[core::word_of<u64>(low)] >> low % 64) ^ (wanted ? 0 : 1)) & 1;
    }
    return {size, list_.data()};
  }

  template <SetOperation Operation>
  HWY_INLINE Members patch(const u64* bitmap, List list) {
    std::copy_n(bitmap, slice_words, bitmap_.data());
    apply<Operation>(list);
    return settle(bitmap_.data());
  }

  /// Neighbouring keys share words, and would wait for each other; so four stretches take turns.
  template <SetOperation Operation, class Key>
  HWY_INLINE void apply(std::span<const Key> keys) {
    const auto change = [&](Key key) HWY_ATTR {
      u64& word = bitmap_[core::word_of<u64>(static_cast<u16>(key))];
      word = core::combined(Operation, word, core::bit_of<u64>(key));
    };
    constexpr std::size_t stretches = 4;
    const std::size_t length = keys.size() / stretches;
    for (std::size_t i = 0; i < length; ++i) {
      for (std::size_t stretch = 0; stretch < stretches; ++stretch)
        change(keys[stretch * length + i]);
    }
    for (const Key key : keys.subspan(stretches * length)) change(key);
  }

  /// A bitmap's members, in the form that their number dictates.
  HWY_INLINE Members settle(const u64* bitmap, u32 size) {
    if (size == 0 || !core::is_list(size)) return {size, bitmap};
    extract<u16>({bitmap, slice_words}, 0, nullptr, list_.data());
    return {size, list_.data()};
  }
  HWY_INLINE Members settle(const u64* bitmap) {
    return settle(bitmap, combine_bitmaps<SetOperation::set_or>(bitmap, bitmap, nullptr));
  }

  HWY_INLINE Members listed(const u16* end) const {
    return {static_cast<u32>(end - list_.data()), list_.data()};
  }

  alignas(64) std::array<u64, slice_words> bitmap_;
  alignas(64) std::array<u16, core::max_listed + list_slack> list_;
  alignas(64) std::array<u16, core::max_listed + 2 * list_slack> merged_;
};

}  // namespace bitsieve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
