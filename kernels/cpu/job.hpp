#pragma once

#include <array>
#include <atomic>
#include <string>

#include "kernels/cpu/block_pool.hpp"

namespace bitsieve::cpu {

/// What the planner chose, for `--stats`.
class Census {
 public:
  void note_partition(std::size_t hot_keys) {
    ++partitions_;
    hot_keys_ += hot_keys;
  }
  void note_piece(core::Method method) { ++pieces_.at(static_cast<std::size_t>(method)); }

  [[nodiscard]] std::string describe() const;

 private:
  std::atomic<u64> partitions_ = 0;
  std::atomic<u64> hot_keys_ = 0;
  std::array<std::atomic<u64>, 3> pieces_{};
};

/// What all the steps of one sort or count share.
struct Job {
  Job(core::Depth needed, const Tuning& sizes) : depth(needed), tuning(sizes) {}

  /// How cells would record this job's keys.
  [[nodiscard]] core::Method cell_method() const {
    return depth == core::Depth::count ? core::Method::counters : core::Method::bitmap;
  }

  core::Depth depth;
  Tuning tuning;
  BlockPool pool;
  Census census;
};

}  // namespace bitsieve::cpu
