#include "host/engine/int_generator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "kernels/core/mix.hpp"

namespace bitsieve::engine {
namespace {

using Wide = __int128_t;
using UnsignedWide = __uint128_t;

Wide widen(const Integer& value) {
  return std::visit([](auto number) { return Wide{number}; }, value);
}

template <class T>
bool holds(Wide min, Wide max) {
  return min >= std::numeric_limits<T>::min() && max <= std::numeric_limits<T>::max();
}

io::BinaryType narrowest_type(Wide min, Wide max) {
  if (holds<u32>(min, max)) return {4, false};
  if (holds<i32>(min, max)) return {4, true};
  if (holds<i64>(min, max)) return {8, true};
  if (holds<u64>(min, max)) return {8, false};
  throw UsageError("the range must fit in int64 or in uint64");
}

/// As core::scale, onto [0, reach].
u64 scale_to(u64 fraction, u64 reach) {
  return reach == ~u64{0} ? fraction : core::scale(fraction, reach + 1);
}

}  // namespace

IntGenerator::IntGenerator(const IntRecipe& recipe)
    : recipe_(recipe), seed_(core::mix(recipe.seed)), slots_(recipe.count) {
  const Wide min = widen(recipe.min);
  const Wide max = widen(recipe.max);
  if (min > max) throw UsageError("the least value is above the greatest");
  type_ = narrowest_type(min, max);
  first_ = static_cast<u64>(min);
  reach_ = static_cast<u64>(max - min);
  if (!recipe.duplicates) return;

  if (!(*recipe.duplicates >= 0 && *recipe.duplicates <= 1)) {
    throw UsageError("the share of duplicates must be between 0 and 1");
  }
  const double repeats = std::round(*recipe.duplicates * static_cast<double>(recipe.count));
  slots_ =
      repeats < static_cast<double>(recipe.count) ? recipe.count - static_cast<u64>(repeats) : 1;
  if (slots_ - 1 > reach_) {
    throw UsageError(fmt::format("the range is too narrow for {} distinct values", slots_));
  }
}

void IntGenerator::fill(u64 first, std::span<u64> out) const {
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = first_ + value_at(first + i);
}

u64 IntGenerator::value_at(u64 position) const {
  const bool random = recipe_.arrangement == Arrangement::random;
  if (random && !recipe_.duplicates) return quantile(core::random_at(seed_, position), reach_);

  // Each slot draws from its own stretch of the distribution, so values rise with their rank.
  const bool descending = recipe_.arrangement == Arrangement::descending;
  const u64 rank = random       ? shuffled(position)
                   : descending ? recipe_.count - 1 - position
                                : position;
  const auto slot = static_cast<u64>(UnsignedWide{rank} * slots_ / recipe_.count);
  const auto fraction =
      static_cast<u64>((UnsignedWide{slot} << 64 | core::random_at(seed_, slot)) / slots_);
  // Setting one value aside for each slot makes them rise strictly.
  return recipe_.duplicates ? slot + quantile(fraction, reach_ - (slots_ - 1))
                            : quantile(fraction, reach_);
}

/// A permutation of the positions: one of the next power of two, repeated until it lands in range.
u64 IntGenerator::shuffled(u64 position) const {
  const auto bits = static_cast<int>(std::bit_width((recipe_.count - 1) | 1));
  const u64 mask = ~u64{0} >> (64 - bits);
  do {
    for (u64 round = 0; round < 3; ++round) {
      position = (position * core::golden_step + core::random_at(~seed_, round)) & mask;
      position ^= position >> (bits / 2 + 1);
    }
  } while (position >= recipe_.count);
  return position;
}

/// The value in [0, reach] below which `fraction` of the distribution lies. It never decreases.
u64 IntGenerator::quantile(u64 fraction, u64 reach) const {
  switch (recipe_.distribution) {
    case Distribution::zipf: {
      const auto octaves = static_cast<u64>(std::bit_width(reach | 1));
      const u64 octave = core::scale(fraction, octaves);
      const u64 start = (u64{1} << octave) - 1;
      const u64 octave_reach = octave + 1 == octaves ? reach - start : start;
      return start + scale_to(fraction * octaves, octave_reach);
    }
    case Distribution::clustered: {
      constexpr u64 within_cluster = ~u64{0} >> 10;
      return scale_to((fraction & ~within_cluster) | (fraction & within_cluster) / 64, reach);
    }
    default: return scale_to(fraction, reach);
  }
}

}  // namespace bitsieve::engine
