#pragma once

#include <memory>
#include <vector>

#include "bitsieve/execution.hpp"
#include "kernels/text_set.hpp"

namespace bitsieve::engine {

/// The exact set of keys that an execution asks for. It has no GPU form: the keys' bytes would have
/// to cross the bus, and that takes longer than looking them up.
class ExactSet {
 public:
  using Keys = TextSet::Keys;

  explicit ExactSet(const Execution& execution);

  /// Safe to call from many threads.
  void hash(Keys keys, std::vector<u64>& hashes) const;
  void expect_growth(double factor) { set_->expect_growth(factor); }
  void add_new(Keys keys, std::span<const u64> hashes, std::span<u8> fresh);
  void contains(Keys keys, std::span<const u64> hashes, std::span<u8> found) const;

 private:
  /// Differs from run to run, so that nobody can prepare keys that all probe the same slots.
  u64 seed_;
  std::unique_ptr<TextSet> set_;
  std::unique_ptr<TextSet> reference_;  ///< when verifying
};

}  // namespace bitsieve::engine
