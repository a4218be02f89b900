// Setting bits: straight in global memory, or a slice at a time in shared memory.
#pragma once

#include "kernels/cuda/collectives.cuh"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/planes.hpp"
#include "kernels/cuda/shared_memory.cuh"

namespace bitsieve::cuda {

/// A list that any thread can add to. Its length goes on counting once it is full.
struct SurplusList {
  Surplus room;
  Counter* length = nullptr;

  __device__ void add(u32 offset) const {
    if (room.offsets == nullptr) return;
    const Counter slot = atomicAdd(length, Counter{1});
    if (slot < room.size) room.offsets[slot] = offset;
  }
};

/// Returns whether the planes had recorded all that they can about this value. Each atomic has
/// exactly one winner, so of any number of racing copies exactly one fills each plane.
__device__ inline bool mark(Planes planes, u32 offset) {
  const u32 word = core::word_of<u32>(offset);
  const u32 bit = core::bit_of<u32>(offset);
  if (planes.again == nullptr) {
    atomicOr(&planes.seen[word], bit);
    return false;
  }
  return (atomicOr(&planes.seen[word], bit) & bit) != 0 &&
         (atomicOr(&planes.again[word], bit) & bit) != 0;
}

/// The planes start at zero.
template <class Key>
__global__ void __launch_bounds__(stride_threads)
    mark_directly(const Key* keys, u64 size, Key first, Planes planes, SurplusList surplus) {
  const volatile u32* last_plane = planes.again == nullptr ? planes.seen : planes.again;
  for_each_in_grid(keys, size, [&](Key key) {
    const auto offset = static_cast<u32>(key - first);
    // Atomics on one word take turns, and loads do not. Bits are never cleared, so a stale load
    // only costs the atomic that it might have spared.
    const bool full = (last_plane[core::word_of<u32>(offset)] & core::bit_of<u32>(offset)) != 0;
    if (full || mark(planes, offset)) surplus.add(offset);
  });
}

/// Offsets grouped by their top bits: part `p` lies between `starts[p]` and `starts[p + 1]`.
struct Parts {
  const u32* offsets = nullptr;
  const u64* starts = nullptr;
  u32 shift = 0;
};

/// A block builds the planes of 2^`slice_shift` values in shared memory. Where a part spans several
/// slices, their blocks are neighbours, and all but one find the part in the L2 cache.
static __global__ void __launch_bounds__(slice_threads)
    mark_slices(Parts parts, u32 slice_shift, Planes planes, SurplusList surplus) {
  const u32 words = core::word_of<u32>(1U << slice_shift);
  const bool two_planes = planes.again != nullptr;
  u32* shared = shared_memory<u32>();
  const Planes slice{shared, two_planes ? shared + words : nullptr, words};
  for (u32 i = threadIdx.x; i < (two_planes ? 2 * words : words); i += blockDim.x) shared[i] = 0;
  __syncthreads();

  const u32 first = blockIdx.x << slice_shift;
  const u32 part = first >> parts.shift;
  for_each_strided(parts.offsets, parts.starts[part] + threadIdx.x, parts.starts[part + 1],
                   blockDim.x, [&](u32 offset) {
                     const bool ours = offset >> slice_shift == blockIdx.x;
                     if (ours && mark(slice, offset - first)) surplus.add(offset);
                   });
  __syncthreads();

  const u64 first_word = core::word_of<u32>(first);
  for (u32 i = threadIdx.x; i < words && first_word + i < planes.words; i += blockDim.x) {
    planes.seen[first_word + i] = slice.seen[i];
    if (two_planes) planes.again[first_word + i] = slice.again[i];
  }
}

/// Describes sorted keys by planes over their positions, as if each run were a value: `seen` where
/// a run starts, and `again` if it goes on. One thread for each bit of the planes.
template <class Key>
__global__ void __launch_bounds__(stride_threads)
    mark_runs(const Key* sorted, u64 size, Planes planes) {
  const u64 i = thread_in_grid();
  const bool equals_previous = i >= size || (i > 0 && sorted[i] == sorted[i - 1]);
  const bool equals_next = i + 1 < size && sorted[i] == sorted[i + 1];
  const u32 seen = __ballot_sync(
      whole_warp, core::selects_sorted(Selection::distinct, equals_previous, equals_next));
  const u32 again = __ballot_sync(
      whole_warp, core::selects_sorted(Selection::repeated, equals_previous, equals_next));
  if (lane_in_warp() == 0) {
    planes.seen[core::word_of<u32>(i)] = seen;
    planes.again[core::word_of<u32>(i)] = again;
  }
}

}  // namespace bitsieve::cuda
