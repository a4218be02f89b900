#pragma once

#include <atomic>
#include <mutex>

#include "kernels/cpu/simd/set_lookup.hpp"
#include "kernels/cpu/tuning.hpp"
#include "kernels/set.hpp"
#include "kernels/set_image.hpp"

namespace bitsieve::cpu {

/// Looks keys up in one set, from any number of threads. It indexes the set's directory once there
/// have been enough lookups to pay for that.
class SetFinder {
 public:
  void contains(const SetImage& image, Patterns keys, std::span<u8> found, const SetTuning& tuning);
  bool contains_one(core::SetView set, u64 key, bool is_signed);
  /// For when the set has changed.
  void forget();

 private:
  bool is_indexed_for(core::SetView set, u64 lookups);
  void build_index(core::SetView set);

  std::atomic<bool> is_indexed_ = false;
  std::atomic<u64> lookups_ = 0;
  std::mutex mutex_;
  unsigned shift_ = 0;
  Buffer<u64> starts_;
};

}  // namespace bitsieve::cpu
