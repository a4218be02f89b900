// Keys go through each step in groups: one loop prefetches what the next one reads.
#include "kernels/cpu/simd/set_lookup.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/cpu/tuning.hpp"
#include "kernels/support/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/set_lookup.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/lists-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::cpu::HWY_NAMESPACE {
namespace {

/// What stands in for the bitmap of a slice that has none.
constexpr std::array<u8, 2> none_or_all{0, 0xff};

/// Each loop is short, so that many of its loads are in flight at once.
template <class Key>
class Group {
 public:
  HWY_INLINE Group(core::SetView set, std::span<const Key> keys) : set_(set), keys_(keys) {}

  HWY_INLINE void find_slices(SliceIndex index, bool is_signed) {
    const std::size_t count = keys_.size();
    const i64 first = set_.begin()->number;
    const auto reach = static_cast<u64>((set_.end() - 1)->number - first);
    std::array<u64, set_step_keys> slots;
    for (std::size_t i = 0; i < count; ++i) {
      numbers_[i] = core::slice_number(keys_[i], is_signed);
      slots[i] = std::min(static_cast<u64>(numbers_[i] - first), reach) >> index.shift;
    }
    if (set_.count > cached_set_slices) {
      for (std::size_t i = 0; i < count; ++i) __builtin_prefetch(index.starts + slots[i]);
      for (std::size_t i = 0; i < count; ++i)
        __builtin_prefetch(set_.slices + index.starts[slots[i]]);
    }
    if (index.shift == 0) {
      for (std::size_t i = 0; i < count; ++i) slices_[i] = set_.slices[index.starts[slots[i]]];
      return;
    }
    // A skewed set has most of its slices in one slot. So the searches go step by step together.
    struct Search {
      const core::SetSlice* first;
      u64 left;
      std::size_t key;
    };
    std::array<Search, set_step_keys> open;
    for (std::size_t i = 0; i < count; ++i) {
      const u64* const slot = index.starts + slots[i];
      open[i] = {set_.slices + slot[0], slot[1] - slot[0], i};
    }
    for (std::size_t unsettled = count; unsettled > 0;) {
      for (Search search : std::span(open.data(), std::exchange(unsettled, 0))) {
        const u64 half = search.left / 2;
        search.first += half & -u64{search.first[half].number <= numbers_[search.key]};
        search.left -= half;
        __builtin_prefetch(search.first + search.left / 2);
        slices_[search.key] = *search.first;
        open[unsettled] = search;
        unsettled += search.left > 1;
      }
    }
  }

  /// Answers "no" for the keys whose slices are lists.
  HWY_INLINE void test_bitmaps(u8* HWY_RESTRICT found) {
    const std::size_t count = keys_.size();
    const auto* const pool = reinterpret_cast<const u8*>(set_.pool);
    std::array<const u8*, set_step_keys> bytes;
    for (std::size_t i = 0; i < count; ++i) {
      const core::SetSlice slice = slices_[i];
      const u32 size = slice.size & -static_cast<u32>(slice.number == numbers_[i]);
      const u64 place = u64{slice.granule} * core::granule_words * sizeof(u64) + low(i) / 8;
      bytes[i] = core::is_bitmap(size) ? pool + place : &none_or_all[size >> core::set_slice_bits];
      is_listed_[i] = size - 1 < core::max_listed;
    }
    for (std::size_t i = 0; i < count; ++i) __builtin_prefetch(bytes[i]);
    for (std::size_t i = 0; i < count; ++i) found[i] = *bytes[i] >> low(i) % 8 & 1;
  }

  HWY_INLINE void search_lists(u8* HWY_RESTRICT found) const {
    const ListTag d;
    const auto lanes = static_cast<i32>(hn::Lanes(d));
    std::array<u16, set_step_keys + list_slack> places;
    u16* end = places.data();
    for (std::size_t i = 0; i < keys_.size(); i += hn::Lanes(d)) {
      const auto listed = hn::TestBit(hn::LoadU(d, is_listed_.data() + i), hn::Set(d, 1));
      end = append_kept(d, hn::Add(hn::Iota(d, 0), hn::Set(d, static_cast<u16>(i))), listed, end);
    }
    const List listed(places.data(), end);

    // Were a list even, the first guess would be right. What stands there corrects it.
    std::array<const u16*, set_step_keys> windows;
    for (std::size_t j = 0; j < listed.size(); ++j) {
      windows[j] = members(listed[j]).list() + guess(listed[j], low(listed[j]));
      __builtin_prefetch(windows[j]);
    }
    for (std::size_t j = 0; j < listed.size(); ++j) {
      const core::Members list = members(listed[j]);
      const i32 middle = static_cast<i32>(windows[j] - list.list()) +
                         guess(listed[j], low(listed[j]) - *windows[j]);
      windows[j] = list.list() +
                   std::max(std::min(middle - lanes / 2, static_cast<i32>(list.size) - lanes), 0);
      __builtin_prefetch(windows[j]);
      __builtin_prefetch(windows[j] + lanes - 1);
    }
    for (std::size_t j = 0; j < listed.size(); ++j) {
      const core::Members list = members(listed[j]);
      const u16 wanted = low(listed[j]);
      const u32 width = std::min<u32>(list.size, lanes);
      const u16* const window = windows[j];
      const bool may_be_before = (window != list.list()) & (wanted < window[0]);
      const bool may_be_after =
          (window + width != list.list() + list.size) & (wanted > window[width - 1]);
      const auto equal = hn::Eq(hn::LoadU(d, window), hn::Set(d, wanted));
      found[listed[j]] = HWY_UNLIKELY(may_be_before | may_be_after)
                             ? list.contains(wanted)
                             : !hn::AllFalse(d, hn::And(equal, hn::FirstN(d, width)));
    }
  }

 private:
  [[nodiscard]] HWY_INLINE u16 low(std::size_t i) const { return static_cast<u16>(keys_[i]); }
  [[nodiscard]] HWY_INLINE core::Members members(std::size_t i) const {
    return set_.members(slices_[i]);
  }
  /// How many members of an even list lie in so many values.
  [[nodiscard]] HWY_INLINE i32 guess(std::size_t i, i32 values) const {
    return values * static_cast<i32>(slices_[i].size) >> core::set_slice_bits;
  }

  core::SetView set_;
  std::span<const Key> keys_;
  std::array<i64, set_step_keys> numbers_;
  std::array<u16, set_step_keys> is_listed_{};
  /// Each key's own slice if there is one. A vector that reads the last one's list goes past it.
  std::array<core::SetSlice, set_step_keys + list_slack / sizeof(core::SetSlice)> slices_;
};

template <class Key>
void contains(core::SetView set, SliceIndex index, std::span<const Key> keys, bool is_signed,
              u8* found) {
  for (std::size_t first = 0; first < keys.size(); first += set_step_keys) {
    Group<Key> group(set, keys.subspan(first, std::min(set_step_keys, keys.size() - first)));
    group.find_slices(index, is_signed);
    group.test_bitmaps(found + first);
    group.search_lists(found + first);
  }
}

template <class Key>
void contains_flat(FlatSet set, std::span<const Key> keys, bool is_signed, u8* HWY_RESTRICT found) {
  const auto* const bytes = reinterpret_cast<const u8*>(set.words);
  const u64 beyond = set.slices << core::set_slice_bits;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const auto slice = static_cast<u64>(core::slice_number(keys[i], is_signed) - set.first_slice);
    const u64 bit = std::min(
        std::min(slice, set.slices) << core::set_slice_bits | static_cast<u16>(keys[i]), beyond);
    found[i] = bytes[bit / 8] >> bit % 8 & 1;
  }
}

template <class Key>
constexpr LookupOps<Key> ops{contains<Key>, contains_flat<Key>};

const auto* tables() {
  static constexpr std::tuple all{ops<u32>, ops<u64>};
  return &all;
}

}  // namespace
}  // namespace bitsieve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bitsieve::cpu {

BITSIEVE_DISPATCH_TABLES
BITSIEVE_KEYED_TABLE(LookupOps, lookup_ops)

}  // namespace bitsieve::cpu
#endif
