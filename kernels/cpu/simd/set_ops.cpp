#include "kernels/cpu/simd/set_ops.hpp"

#include <algorithm>

#include "kernels/cpu/simd/plane_ops.hpp"
#include "kernels/support/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/set_ops.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/workbench-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::cpu::HWY_NAMESPACE {
namespace {

using core::SetSlice;
using core::SetView;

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
                        HWY_ATTR { emit(number, bench.combine<Operation>(a, b, &out)); };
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
                 : bench.combine<SetOperation::set_and>(a, b, nullptr).size;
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
