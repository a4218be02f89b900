// The calls that take device memory, as the engine sees them.
#pragma once

#include <memory>
#include <optional>

#include "bitsieve/device.hpp"
#include "kernels/backend.hpp"
#include "kernels/cuda/tuning.hpp"

namespace bitsieve::cuda {

/// For one caller's stream and scratch memory. Sets and layers must be this GPU's.
class DeviceCalls {
 public:
  virtual ~DeviceCalls() = default;
  virtual void wait() = 0;

  /// With a range that holds the keys, all are kept, and nothing waits.
  virtual u64 select(const ArrayJob<u32>& job, std::optional<core::Range<u32>> range) = 0;
  virtual u64 select(const ArrayJob<u64>& job, std::optional<core::Range<u64>> range) = 0;

  virtual std::unique_ptr<Set> make_set(Patterns keys) = 0;
  virtual void contains(const Set& set, Patterns keys, std::span<u8> found) = 0;
  virtual void copy_to(const Set& set, PatternRoom out) = 0;

  /// `fresh` is empty if nobody asks.
  virtual void add(BloomLayer& layer, Patterns keys, std::span<u8> fresh) = 0;
  /// With an operation, the layer's answers are its second operand, and `found` its first.
  virtual void contains(const BloomLayer& layer, Patterns keys, std::span<u8> found,
                        std::optional<SetOperation> operation) = 0;
};

std::unique_ptr<DeviceCalls> make_device_calls(const device::Context& context,
                                               const Tuning& tuning = {});

}  // namespace bitsieve::cuda
