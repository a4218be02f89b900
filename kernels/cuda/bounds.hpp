// Finding the least and the greatest key, batch by batch.
#pragma once

#include "kernels/core/range.hpp"
#include "kernels/cuda/runtime.hpp"

namespace bitsieve::cuda {

/// Follows both the signed and the unsigned order, since a stream shows which applies only later.
template <class Key>
class BoundsFinder {
 public:
  explicit BoundsFinder(const Gpu& gpu, Workspace space = {}) : gpu_(gpu), extremes_(space) {}

  /// Must finish before any `include` on another stream starts.
  void reset(cudaStream_t stream);
  void include(const Key* keys, u64 size, cudaStream_t stream);
  /// Every `include` on another stream must have finished, and there must have been a key.
  core::Range<Key> range(bool is_signed, cudaStream_t stream) const;

 private:
  Gpu gpu_;
  DeviceBuffer<unsigned long long> extremes_;
};

}  // namespace bitsieve::cuda
