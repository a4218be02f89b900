// Choosing the digits that a counting sort goes by, from a sample of its keys.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <span>

#include "kernels/core/portable.hpp"

namespace bitsieve::cpu {

/// The bits of a floating-point number keep the order, and spread heavy-tailed keys evenly.
template <class Key>
Key magnitude_of(Key offset) {
  // Only signed numbers convert in one instruction, so the very greatest are squeezed.
  if constexpr (sizeof(Key) == sizeof(i64)) offset = std::min(offset, offset / 4 + (Key{1} << 61));
  return std::bit_cast<u32>(static_cast<float>(static_cast<i64>(offset) + 1)) -
         std::bit_cast<u32>(1.0F);
}

enum class Scaling {
  plain,
  clamped,  ///< far outliers count as the nearest end of the other keys' range
  magnitude,
};

/// Turns keys into the numbers whose digits are sorted by, and keeps their order.
template <class Key>
struct Scale {
  Scaling scaling;
  Key base;
  Key floor = 0;
  Key ceiling = 0;

  [[nodiscard]] Key operator()(Key key) const {
    const Key offset = key - base;
    if (scaling == Scaling::clamped) return std::min(std::max(offset, floor), ceiling) - floor;
    return scaling == Scaling::magnitude ? magnitude_of(offset) : offset;
  }
};

struct Digit {
  unsigned shift;
  u32 mask;

  template <class Key>
  [[nodiscard]] u32 of(Key scaled) const {
    return static_cast<u32>(scaled >> shift) & mask;
  }
};

/// Together the digits tell nearly all distinct keys apart. Any bits between them never differ.
template <class Key>
struct DigitPlan {
  static constexpr std::size_t most_digits = 6;
  Scale<Key> scale;
  std::array<Digit, most_digits> digits{};  ///< the most significant first
  std::size_t size = 0;
  bool is_exact = false;  ///< whether keys with the same digits are equal

  /// Keys for which this is the same have the same digits, down to the one at this place.
  [[nodiscard]] Key prefix(Key key, std::size_t place) const {
    return scale(key) >> digits[place].shift;
  }
};

/// Nothing if VQSort, on vectors of so many lanes, would be quicker.
template <class Key>
std::optional<DigitPlan<Key>> plan_digits(std::span<const Key> keys, Key origin, std::size_t lanes);

}  // namespace bitsieve::cpu
