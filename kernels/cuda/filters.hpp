// The Bloom filter's kernels, for keys and answers in host memory.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>

#include "kernels/bloom_layer.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/cuda/tuning.hpp"
#include "kernels/support/buffer.hpp"

namespace bitsieve::cuda {

std::unique_ptr<BloomLayer> make_bloom_layer(core::BloomShape shape, Buffer<core::Sector> sectors,
                                             const Gpu& gpu, const Tuning& tuning);

enum class Access { read, change };

/// Lets `work` put kernels on a stream of the caller's, in turn with all other uses of the layer.
/// Throws unless the layer is on this GPU.
void borrow(const BloomLayer& layer, Access access, const Gpu& gpu, cudaStream_t stream,
            const std::function<void(core::BloomView)>& work);

class StringHasher {
 public:
  explicit StringHasher(const Gpu& gpu) : gpu_(gpu) {}

  /// Safe to call from many threads, which take turns.
  void hash(std::span<const std::string_view> strings, std::span<core::Hash> hashes);

 private:
  std::mutex mutex_;
  Gpu gpu_;
  Stream stream_;
  DeviceBuffer<char> bytes_;
  DeviceBuffer<u64> starts_;
  DeviceBuffer<core::Hash> hashes_;
};

}  // namespace bitsieve::cuda
