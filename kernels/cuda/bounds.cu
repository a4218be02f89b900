#include "kernels/cuda/bounds.hpp"

#include <array>

#include "kernels/cuda/collectives.cuh"
#include "kernels/cuda/launch.cuh"

namespace bitsieve::cuda {
namespace {

// For each order, the greatest distance from the origin and the complement of the least. Both only
// grow, so zeroed memory is the right start.
constexpr u32 extremes_per_order = 2;
constexpr u32 extreme_count = 2 * extremes_per_order;

template <class Key>
__device__ void publish(core::Bounds<Key> bounds, Counter* extremes) {
  for (u32 distance = warp_lanes / 2; distance > 0; distance /= 2) {
    bounds.include({__shfl_xor_sync(whole_warp, bounds.least, distance),
                    __shfl_xor_sync(whole_warp, bounds.greatest, distance)});
  }
  if (lane_in_warp() == 0) {
    atomicMax(&extremes[0], Counter{bounds.greatest});
    atomicMax(&extremes[1], Counter{static_cast<Key>(~bounds.least)});
  }
}

template <class Key>
__global__ void __launch_bounds__(stride_threads)
    find_bounds(const Key* keys, u64 size, Counter* extremes) {
  core::Bounds<Key> as_unsigned;
  core::Bounds<Key> as_signed;
  for_each_in_grid(keys, size, [&](Key key) {
    as_unsigned.include(key);
    as_signed.include(key - core::origin_of<Key>(true));
  });
  publish(as_unsigned, extremes);
  publish(as_signed, extremes + extremes_per_order);
}

}  // namespace

template <class Key>
void BoundsFinder<Key>::reset(cudaStream_t stream) {
  zero_async(extremes_.take(extreme_count), extreme_count, stream);
}

template <class Key>
void BoundsFinder<Key>::include(const Key* keys, u64 size, cudaStream_t stream) {
  launch(find_bounds<Key>, stride_grid(size, gpu_), stream, keys, size, extremes_.data());
}

template <class Key>
core::Range<Key> BoundsFinder<Key>::range(bool is_signed, cudaStream_t stream) const {
  std::array<Counter, extremes_per_order> found{};
  copy_and_wait(found.data(), extremes_.data() + (is_signed ? extremes_per_order : 0), found.size(),
                stream);
  const core::Bounds<Key> bounds{static_cast<Key>(~found[1]), static_cast<Key>(found[0])};
  return bounds.range(core::origin_of<Key>(is_signed));
}

template class BoundsFinder<u32>;
template class BoundsFinder<u64>;

}  // namespace bitsieve::cuda
