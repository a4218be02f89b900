// One array of Bloom filter bits, wherever a backend keeps it.
#pragma once

#include <span>
#include <variant>

#include "kernels/core/bloom.hpp"

namespace bitsieve {

/// Integers are hashed on the way; text comes hashed.
using FilterKeys =
    std::variant<std::span<const u64>, std::span<const i64>, std::span<const core::Hash>>;

inline std::size_t size_of(const FilterKeys& keys) {
  return std::visit([](auto span) { return span.size(); }, keys);
}

/// Every backend gives exactly what working through the keys one by one would give. Answers are one
/// byte a key, 0 or 1.
class BloomLayer {
 public:
  virtual ~BloomLayer() = default;
  virtual void add(FilterKeys keys) = 0;
  /// Also answers whether each key set a bit that no earlier key had set.
  virtual void add_new(FilterKeys keys, std::span<u8> fresh) = 0;
  /// Safe to call from many threads while none adds.
  virtual void contains(FilterKeys keys, std::span<u8> found) const = 0;
  [[nodiscard]] virtual bool contains_one(core::Hash key) const {
    u8 found = 0;
    contains(std::span<const core::Hash>(&key, 1), {&found, 1});
    return found != 0;
  }
  /// In host memory, and valid until the next change.
  virtual std::span<const core::Sector> sectors() = 0;
};

}  // namespace bitsieve
