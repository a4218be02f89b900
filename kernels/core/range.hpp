// Keys are unsigned bit patterns on a circle. Signed and unsigned order differ only in the origin,
// the point of the circle where the order starts, so one kernel serves both.
#pragma once

#include "kernels/core/portable.hpp"

namespace bitsieve::core {

template <class Key>
inline constexpr Key sign_bit = Key{1} << (8 * sizeof(Key) - 1);

/// The pattern of the least key.
template <class Key>
BITSIEVE_HOST_DEVICE constexpr Key origin_of(bool is_signed) {
  return is_signed ? sign_bit<Key> : Key{0};
}

/// The keys from `first` to `first + reach`, both included, so that it can hold the whole circle.
template <class Key>
struct Range {
  Key first = 0;
  Key reach = 0;

  [[nodiscard]] BITSIEVE_HOST_DEVICE constexpr Key offset_of(Key key) const { return key - first; }
  [[nodiscard]] BITSIEVE_HOST_DEVICE constexpr bool contains(Key key) const {
    return offset_of(key) <= reach;
  }
};

/// The least and greatest distance from the origin among the keys seen so far.
template <class Key>
struct Bounds {
  Key least = ~Key{0};
  Key greatest = 0;

  BITSIEVE_HOST_DEVICE constexpr void include(const Bounds& other) {
    least = other.least < least ? other.least : least;
    greatest = other.greatest > greatest ? other.greatest : greatest;
  }
  BITSIEVE_HOST_DEVICE constexpr void include(Key distance) { include({distance, distance}); }

  [[nodiscard]] constexpr Range<Key> range(Key origin) const {
    return {static_cast<Key>(least + origin), static_cast<Key>(greatest - least)};
  }
};

}  // namespace bitsieve::core
