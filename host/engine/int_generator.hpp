#pragma once

#include "bitsieve/generate.hpp"
#include "host/io/binary.hpp"

namespace bitsieve::engine {

/// Each value is a function of its position alone, so threads need not share anything. All the
/// arithmetic is on integers, so every machine agrees.
class IntGenerator {
 public:
  /// Throws UsageError for a recipe that cannot be met.
  explicit IntGenerator(const IntRecipe& recipe);

  void fill(u64 first, std::span<u64> out) const;

  /// The narrowest of the 32 and 64-bit types that holds the range.
  [[nodiscard]] io::BinaryType type() const { return type_; }

 private:
  [[nodiscard]] u64 value_at(u64 position) const;
  [[nodiscard]] u64 shuffled(u64 position) const;
  [[nodiscard]] u64 quantile(u64 fraction, u64 reach) const;

  IntRecipe recipe_;
  u64 seed_;
  u64 first_ = 0;
  u64 reach_ = 0;
  u64 slots_ = 0;  ///< how many values are drawn, before any is repeated on purpose
  io::BinaryType type_;
};

}  // namespace bitsieve::engine
