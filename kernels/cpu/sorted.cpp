#include "kernels/cpu/sorted.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <type_traits>

#include "kernels/core/bitmap.hpp"
#include "kernels/core/range.hpp"
#include "kernels/cpu/simd/digit_sort.hpp"
#include "kernels/cpu/simd/key_ops.hpp"
#include "kernels/cpu/simd/network_sort.hpp"
#include "kernels/cpu/tuning.hpp"

namespace bitsieve::cpu {
namespace {

// Every key is written and only some are kept, so no branch depends on the data.
template <Selection Kept, class Key>
std::size_t keep_selected(std::span<const Key> sorted, Key* out) {
  if (sorted.empty()) return 0;
  std::size_t size = 0;
  Key key = sorted[0];
  bool equals_previous = false;
#pragma GCC unroll 4
  for (const Key next : sorted.subspan(1)) {
    out[size] = key;
    size += core::selects_sorted(Kept, equals_previous, key == next);
    equals_previous = key == next;
    key = next;
  }
  out[size] = key;
  return size + core::selects_sorted(Kept, equals_previous, false);
}

template <class Key>
void quicksort(std::span<Key> keys, bool is_signed) {
  static thread_local const hwy::Sorter sorter;
  // Narrow vectors compare only signed lanes, and flipping the keys once beats doing so each time.
  const bool flips = !is_signed && digit_ops<u64>().lanes <= 4;
  if (!is_signed && !flips) return sorter(keys.data(), keys.size(), hwy::SortAscending());
  const Block<Key> block = keys;
  const auto flip = [&] {
    if (flips) key_ops<Key>().gather({&block, 1}, core::sign_bit<Key>, keys.data());
  };
  flip();
  sorter(reinterpret_cast<std::make_signed_t<Key>*>(keys.data()), keys.size(),
         hwy::SortAscending());
  flip();
}

/// Finishes keys that are in order as far as the plan's digits go.
template <class Key>
void sort_ties(std::span<Key> keys, const DigitPlan<Key>& plan, bool is_signed,
               Buffer<Key>& scratch) {
  const auto find_descent = digit_ops<Key>().find_descent;
  const std::size_t last = plan.size - 1;
  const auto offset_of = [&](Key key) -> Key { return key - plan.scale.base; };
  for (std::size_t at = 1; (at = find_descent(keys, at, plan.scale.base)) < keys.size(); ++at) {
    const Key key = keys[at];
    const auto ties = [&](std::size_t i) {
      return i < keys.size() && plan.prefix(keys[i], last) == plan.prefix(key, last);
    };
    std::size_t first = at;
    if (ties(at - inserted_keys) || ties(at + inserted_keys)) {
      while (ties(first - 1)) --first;
      while (ties(at + 1)) ++at;
      const std::span<Key> tied = keys.subspan(first, at + 1 - first);
      // A sample that misled once may do so at every level.
      tied.size() > keys.size() / 2 ? quicksort(tied, is_signed)
                                    : plain_sort<Key>(tied, is_signed, tied.data(), scratch);
      continue;
    }
    for (; first > 0 && offset_of(key) < offset_of(keys[first - 1]); --first)
      keys[first] = keys[first - 1];
    keys[first] = key;
  }
}

}  // namespace

template <class Key>
void plain_sort(std::span<const Key> keys, bool is_signed, Key* out, Buffer<Key>& scratch) {
  const Key origin = core::origin_of<Key>(is_signed);
  if (network_ops<Key>().try_sort(keys, origin, out)) return;
  const DigitOps<Key>& ops = digit_ops<Key>();
  if (const auto plan = plan_digits(keys, origin, ops.lanes)) {
    ops.order(keys, *plan, out, scratch.take(keys.size()).data());
    if (!plan->is_exact) sort_ties({out, keys.size()}, *plan, is_signed, scratch);
    return;
  }

  if (out != keys.data()) std::copy(keys.begin(), keys.end(), out);
  quicksort<Key>({out, keys.size()}, is_signed);
}

template <class Key>
std::size_t select_sorted(std::span<const Key> sorted, Selection selection, Key* out) {
  switch (selection) {
    case Selection::once: return keep_selected<Selection::once>(sorted, out);
    case Selection::repeated: return keep_selected<Selection::repeated>(sorted, out);
    default: return keep_selected<Selection::distinct>(sorted, out);
  }
}

template <class Key>
std::size_t count_runs(std::span<const Key> sorted, Key* keys, u64* counts) {
  if (sorted.empty()) return 0;
  std::size_t run = 0;
  Key key = sorted[0];
  u64 count = 0;
  for (const Key next : sorted) {
    const u64 continues = next == key;
    run += 1 - continues;
    count = (count & -continues) + 1;
    key = next;
    keys[run] = key;
    counts[run] = count;
  }
  return run + 1;
}

template void plain_sort(std::span<const u32>, bool, u32*, Buffer<u32>&);
template void plain_sort(std::span<const u64>, bool, u64*, Buffer<u64>&);
template std::size_t select_sorted(std::span<const u32>, Selection, u32*);
template std::size_t select_sorted(std::span<const u64>, Selection, u64*);
template std::size_t count_runs(std::span<const u32>, u32*, u64*);
template std::size_t count_runs(std::span<const u64>, u64*, u64*);

}  // namespace bitsieve::cpu
