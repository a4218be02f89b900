#include "kernels/cpu/simd/set_ops.hpp"

#include <algorithm>
#include <array>

#include "kernels/cpu/simd/plane_ops.hpp"
#include "kernels/support/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/set_ops.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/lists-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::cpu::HWY_NAMESPACE {
namespace {

using core::Members;
using core::SetSlice;
using core::SetView;

constexpr u32 slice_words = core::set_slice_words;

HWY_INLINE List list_of(Members members) {
  return {members.list(), members.size};
}

/// Writes `operation` of two bitmaps, unless `out` is null, and returns the number of its bits.
template <SetOperation Operation>
HWY_INLINE u32 combine_bitmaps(const u64* a, const u64* b, u64* out) {
  const hn::ScalableTag<u64> d;
  auto count = hn::Zero(d);
#pragma GCC unroll 4
  for (std::size_t i = 0; i < slice_words; i += hn::Lanes(d)) {
    const auto x = hn::LoadU(d, a + i);
    const auto y = hn::LoadU(d, b + i);
    const auto words = Operation == SetOperation::set_and   ? hn::And(x, y)
                       : Operation == SetOperation::set_or  ? hn::Or(x, y)
                       : Operation == SetOperation::set_xor ? hn::Xor(x, y)
                                                            : hn::AndNot(y, x);
    if (out != nullptr) hn::StoreU(words, d, out + i);
    count = hn::Add(count, hn::PopulationCount(words));
  }
  return static_cast<u32>(hn::GetLane(hn::SumOfLanes(d, count)));
}

/// Where one slice after another is worked out, in the L1 cache. A result lasts until the next.
class Workbench {
 public:
  template <SetOperation Operation>
  HWY_INLINE Members combine(Members a, Members b) {
    if (core::is_list(a.size) && core::is_list(b.size)) return combine_lists<Operation>(a, b);
    if (core::is_full(a.size) || core::is_full(b.size)) return combine_full<Operation>(a, b);
    if (Operation != SetOperation::set_minus && core::is_list(b.size)) std::swap(a, b);
    if (core::is_list(a.size) && !core::keeps_second(Operation))
      return probe(list_of(a), b.bitmap(), Operation == SetOperation::set_and);
    if (core::is_list(a.size)) return patch<Operation>(b.bitmap(), list_of(a));
    if (core::is_list(b.size)) return patch<Operation>(a.bitmap(), list_of(b));
    return settle(bitmap_.data(),
                  combine_bitmaps<Operation>(a.bitmap(), b.bitmap(), bitmap_.data()));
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

/// Passes on or skips the slices below `number`, of which there is at least one.
template <bool Keep, class Emit>
HWY_INLINE const SetSlice* advance(SetView set, const SetSlice* slice, i64 number,
                                   const Emit& emit) {
  if constexpr (Keep) {
    do {
      emit(slice->number, set.members(*slice));
    } while (++slice != set.end() && slice->number < number);
    return slice;
  } else {
    // Galloping keeps a small set cheap beside a large one.
    const auto left = static_cast<u64>(set.end() - slice);
    u64 step = 1;
    while (step < left && slice[step].number < number) step *= 2;
    const SetView rest = SetView{slice}.part(step / 2 + 1, std::min(step, left));
    return rest.begin() + rest.count_before(number);
  }
}

/// Walks two directories in step. Calls `both(number, a, b)` for the slices that they share, and
/// `emit(number, members)` for the others that the operation keeps.
template <SetOperation Operation, class Both, class Emit>
HWY_INLINE void walk(SetView first, SetView second, const Both& both, const Emit& emit) {
  constexpr bool keep_first = core::keeps_first(Operation);
  constexpr bool keep_second = core::keeps_second(Operation);
  const SetSlice* a = first.begin();
  const SetSlice* b = second.begin();
  while (a != first.end() && b != second.end()) {
    if (a->number == b->number) {
      both(a->number, first.members(*a), second.members(*b));
      ++a;
      ++b;
    } else if (a->number < b->number) {
      a = advance<keep_first>(first, a, b->number, emit);
    } else {
      b = advance<keep_second>(second, b, a->number, emit);
    }
  }
  for (; keep_first && a != first.end(); ++a) emit(a->number, first.members(*a));
  for (; keep_second && b != second.end(); ++b) emit(b->number, second.members(*b));
}

template <SetOperation Operation>
void combine_as(SetView first, SetView second, SetImage& out) {
  Workbench bench;
  const auto emit = [&](i64 number, Members members) HWY_ATTR { out.append(number, members); };
  const auto both = [&](i64 number, Members a, Members b)
                        HWY_ATTR { emit(number, bench.combine<Operation>(a, b)); };
  walk<Operation>(first, second, both, emit);
}

void combine(SetOperation operation, SetView first, SetView second, SetImage& out) {
  switch (operation) {
    case SetOperation::set_and: return combine_as<SetOperation::set_and>(first, second, out);
    case SetOperation::set_or: return combine_as<SetOperation::set_or>(first, second, out);
    case SetOperation::set_xor: return combine_as<SetOperation::set_xor>(first, second, out);
    case SetOperation::set_minus: return combine_as<SetOperation::set_minus>(first, second, out);
  }
}

u64 count_common(SetView first, SetView second) {
  Workbench bench;
  u64 count = 0;
  const auto both = [&](i64 /*number*/, Members a, Members b) HWY_ATTR {
    count += core::is_bitmap(a.size) && core::is_bitmap(b.size)
                 ? combine_bitmaps<SetOperation::set_and>(a.bitmap(), b.bitmap(), nullptr)
                 : bench.combine<SetOperation::set_and>(a, b).size;
  };
  walk<SetOperation::set_and>(first, second, both, [](i64 /*number*/, Members /*members*/) {});
  return count;
}

template <class Key>
void pack_sorted(std::span<const Key> keys, bool is_signed, SetImage& out) {
  Workbench bench;
  while (!keys.empty()) {
    const i64 number = core::slice_number(keys[0], is_signed);
    out.append(number, bench.take_slice(keys));
  }
}

template <class Key>
void pack_plane(std::span<const u64> plane, Key first, bool is_signed, SetImage& out) {
  Workbench bench;
  while (!plane.empty()) {
    const std::size_t offset = core::word_of<u64>(static_cast<u16>(first));
    const std::size_t words = std::min(slice_words - offset, plane.size());
    out.append(core::slice_number(first, is_signed), bench.take_words(plane.first(words), offset));
    first += static_cast<Key>(words * core::word_bits<u64>);
    plane = plane.subspan(words);
  }
}

template <class Key>
void unpack(SetView set, Key* HWY_RESTRICT out) {
  for (const SetSlice& slice : set) {
    const Members members = set.members(slice);
    const Key first = core::first_key<Key>(slice.number);
    if (members.size <= core::max_inline) {
      out[0] = first + members.list()[0];
      out[members.size - 1] = first + members.list()[members.size - 1];
    } else if (core::is_list(members.size)) {
      for (std::size_t i = 0; i < members.size; ++i) out[i] = first + members.list()[i];
    } else if (core::is_full(members.size)) {
      for (u32 i = 0; i < core::set_slice_values; ++i) out[i] = first + i;
    } else {
      extract<Key>({members.bitmap(), slice_words}, first, nullptr, out);
    }
    out += members.size;
  }
}

template <class Key>
constexpr PackOps<Key> packing{pack_sorted<Key>, pack_plane<Key>, unpack<Key>};

const auto* tables() {
  static constexpr std::tuple all{SetOps{combine, count_common}, packing<u32>, packing<u64>};
  return &all;
}

}  // namespace
}  // namespace bitsieve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bitsieve::cpu {

BITSIEVE_DISPATCH_TABLES
BITSIEVE_KEYED_TABLE(PackOps, pack_ops)

const SetOps& set_ops() {
  return best<SetOps>();
}

}  // namespace bitsieve::cpu
#endif
