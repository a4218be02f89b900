// Reading planes out in order: count the bits of each tile, scan the counts, and write each tile's
// keys at its own place.
#pragma once

#include "kernels/cuda/collectives.cuh"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/planes.hpp"
#include "kernels/cuda/shared_memory.cuh"

namespace bitsieve::cuda {

/// The values of one word that are written at least once, and those that are written twice.
struct Copies {
  u32 first;
  u32 second;

  [[nodiscard]] __device__ u32 count() const { return core::popcount(u64{first} << 32 | second); }
};

__device__ inline Copies copies_in(Planes planes, u64 word, Selection selection) {
  const u32 again = planes.again == nullptr ? 0 : planes.again[word];
  return {core::selected(selection, planes.seen[word], again),
          selection == Selection::all ? again : 0};
}

/// One warp to a tile, and one more for the end, so that the scan of `sizes` ends in the total.
static __global__ void __launch_bounds__(stride_threads)
    measure_tiles(Planes planes, Selection selection, Surplus surplus, u64* sizes,
                  u64* surplus_starts) {
  const u64 tile = thread_in_grid() / warp_lanes;
  const u64 tiles = planes.words / tile_words;
  if (tile > tiles) return;
  u32 count = 0;
  for (u32 word = lane_in_warp(); word < tile_words && tile < tiles; word += warp_lanes) {
    count += copies_in(planes, tile * tile_words + word, selection).count();
  }
  count = warp_running_sum(count);
  if (lane_in_warp() == warp_lanes - 1) {
    sizes[tile] = count;
    surplus_starts[tile] = count_below(surplus.offsets, surplus.size, tile * tile_values);
  }
}

struct ExtractShared {
  u16 positions[2 * tile_values];
  BlockScan scan;
};

/// One block to a tile. The tile's positions line up in shared memory, so that the writes coalesce,
/// and merge with its surplus by rank. `key_at` turns a bit's index into what is written.
template <class Out, class KeyAt>
__global__ void __launch_bounds__(tile_words)
    extract_tiles(Planes planes, Selection selection, Surplus surplus, const u64* starts,
                  const u64* surplus_starts, KeyAt key_at, Out* out) {
  ExtractShared& shared = *shared_memory<ExtractShared>();
  const Copies copies = copies_in(planes, thread_in_grid(), selection);
  const Prefix prefix = shared.scan(copies.count());
  u32 slot = prefix.before;
  for (u32 rest = copies.first; rest != 0; rest &= rest - 1) {
    const u32 bit = core::lowest_bit(rest);
    const auto position = static_cast<u16>(threadIdx.x * core::word_bits<u32> + bit);
    shared.positions[slot++] = position;
    if ((copies.second & core::bit_of<u32>(bit)) != 0) shared.positions[slot++] = position;
  }
  __syncthreads();

  const u64 first = u64{blockIdx.x} * tile_values;
  const u32* extras = surplus.offsets + surplus_starts[blockIdx.x];
  const u64 extra_count = surplus_starts[blockIdx.x + 1] - surplus_starts[blockIdx.x];
  out += starts[blockIdx.x] + surplus_starts[blockIdx.x];
  for (u32 i = threadIdx.x; i < prefix.total; i += tile_words) {
    const u64 index = first + shared.positions[i];
    out[i + count_below(extras, extra_count, index)] = key_at(index);
  }
  for (u64 i = threadIdx.x; i < extra_count; i += tile_words) {
    out[i + count_below(shared.positions, prefix.total, extras[i] - first + 1)] = key_at(extras[i]);
  }
}

/// Turns the positions where runs start into each run's key and length.
template <class Key>
__global__ void __launch_bounds__(stride_threads)
    measure_runs(const Key* sorted, u64 size, const u64* starts, u64 runs, Key* keys, u64* counts) {
  const u64 run = thread_in_grid();
  if (run >= runs) return;
  keys[run] = sorted[starts[run]];
  counts[run] = (run + 1 < runs ? starts[run + 1] : size) - starts[run];
}

}  // namespace bitsieve::cuda
