#include "kernels/cuda/library.hpp"

#include <algorithm>
#include <bit>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <type_traits>

namespace bitsieve::cuda {

// CUB is called twice: without scratch memory it only says how much it needs.
template <class Call>
void Library::run(const char* action, const Call& call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes), action);
  check(call(scratch_.take(std::max<std::size_t>(bytes, 1)), bytes), action);
}

template <class Key>
void Library::sort(const Key* keys, Key* sorted, u64 size, core::Range<Key> range, bool is_signed) {
  using Signed = std::make_signed_t<Key>;
  const Key differing = range.first ^ static_cast<Key>(range.first + range.reach);
  const auto bits = static_cast<int>(std::bit_width(differing | 1));
  run("sort", [&](void* scratch, std::size_t& bytes) {
    if (!is_signed) {
      return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, sorted, size, 0, bits, stream_);
    }
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, reinterpret_cast<const Signed*>(keys),
                                          reinterpret_cast<Signed*>(sorted), size, 0, bits,
                                          stream_);
  });
}

template void Library::sort(const u32*, u32*, u64, core::Range<u32>, bool);
template void Library::sort(const u64*, u64*, u64, core::Range<u64>, bool);

template <class Value>
Pairs<Value> Library::sort_pairs(Pairs<Value> pairs, Pairs<Value> spare, u32 size, int bits) {
  cub::DoubleBuffer<u32> keys(pairs.keys, spare.keys);
  cub::DoubleBuffer<Value> values(pairs.values, spare.values);
  run("sort", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values, size, 0, bits, stream_);
  });
  return {keys.Current(), values.Current()};
}

template Pairs<u64> Library::sort_pairs(Pairs<u64>, Pairs<u64>, u32, int);
template Pairs<Numbered> Library::sort_pairs(Pairs<Numbered>, Pairs<Numbered>, u32, int);

void Library::exclusive_sum(u64* counts, u64 size) {
  run("scan", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, counts, counts, size, stream_);
  });
}

}  // namespace bitsieve::cuda
