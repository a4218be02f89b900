#include "kernels/cpu/sorted.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <type_traits>

#include "kernels/core/bitmap.hpp"
#include "kernels/core/range.hpp"
#include "kernels/cpu/simd/network_sort.hpp"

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

}  // namespace

template <class Key>
void library_sort(std::span<Key> keys, bool is_signed) {
  if (network_ops<Key>().try_sort(keys, core::origin_of<Key>(is_signed), keys.data())) return;
  static thread_local const hwy::Sorter sorter;
  if (is_signed) {
    sorter(reinterpret_cast<std::make_signed_t<Key>*>(keys.data()), keys.size(),
           hwy::SortAscending());
  } else {
    sorter(keys.data(), keys.size(), hwy::SortAscending());
  }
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

template void library_sort(std::span<u32>, bool);
template void library_sort(std::span<u64>, bool);
template std::size_t select_sorted(std::span<const u32>, Selection, u32*);
template std::size_t select_sorted(std::span<const u64>, Selection, u64*);
template std::size_t count_runs(std::span<const u32>, u32*, u64*);
template std::size_t count_runs(std::span<const u64>, u64*, u64*);

}  // namespace bitsieve::cpu
