#include "host/engine/filter_sizing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "bitsieve/types.hpp"
#include "kernels/cpu/simd/bloom_ops.hpp"

namespace bitsieve {
namespace engine {
namespace {

/// Two keys of one slice share all their probes once in 2^64, which puts a floor of about 1e-15
/// under each layer's rate. This leaves room for the layers of a grown filter above that floor.
constexpr double lowest_rate = 1e-12;
constexpr double highest_rate = 0.5;
constexpr u64 max_capacity = 10'000'000'000'000;

/// The first layer gets most of the rate, and later ones 1/2, 1/6, 1/12, ... of the rest.
constexpr double first_layer_share = 0.97;
constexpr u64 least_grown_capacity = 4096;

/// In a small filter, luck in where keys fall matters. Even this many standard deviations of bad
/// luck must stay within the tolerance.
constexpr double unlucky_deviations = 5;
constexpr double tolerance = 1.07;

constexpr double word_bits = 32;

double target_rate(const FilterSpec& spec, std::size_t index) {
  const auto later = static_cast<double>(index * (index + 1));
  return spec.rate * (index == 0 ? first_layer_share : (1 - first_layer_share) / later);
}

constexpr double power(double base, u32 exponent) {
  double result = 1;
  for (u32 i = 0; i < exponent; ++i) result *= base;
  return result;
}

/// The chance that a sector holds a strange probe, over sectors that took `load` probes on average.
struct Passing {
  double mean = 0;
  double deviation = 0;
};

constexpr double hopeless_load = 256;

/// That chance and its square, on average, for a sector that took exactly so many probes.
constexpr auto passing_moments = [] {
  std::array<std::array<double, 2>, 4 * static_cast<std::size_t>(hopeless_load)> moments{};
  double one_clear = 1;  // the chance that a given bit of a word is clear,
  double two_clear = 1;  // and that two given bits are
  for (auto& moment : moments) {
    const double one_set = 1 - one_clear;
    const double two_set = 1 - 2 * one_clear + two_clear;
    moment = {power(one_set, core::sector_words),
              power((one_set + (word_bits - 1) * two_set) / word_bits, core::sector_words)};
    one_clear *= (word_bits - 1) / word_bits;
    two_clear *= (word_bits - 2) / word_bits;
  }
  return moments;
}();

Passing passing_chance(double load) {
  constexpr double negligible = 0x1p-64;
  double mean = 0;
  double square = 0;
  double with_load = 0;
  double weight = std::exp(-load);  // Poisson
  for (std::size_t count = 0; count < passing_moments.size() && weight > negligible * square;) {
    const auto [passes, squared] = passing_moments[count];
    mean += weight * passes;
    with_load += weight * passes * (static_cast<double>(count) - load);
    square += weight * squared;
    weight *= load / static_cast<double>(++count);
  }
  // The number of keys is given, so the part of the variance that follows the load is not left.
  return {mean, std::sqrt(std::max(0.0, square - mean * mean - with_load * with_load / load))};
}

bool keeps_rate(core::BloomShape shape, u64 keys, double target) {
  const auto sectors = static_cast<double>(shape.sectors());
  const double load = static_cast<double>(keys) * shape.probes / sectors;
  if (load > hopeless_load) return false;
  const Passing even = passing_chance(load);

  // Slices get unequal numbers of keys. Three-point Gauss-Hermite quadrature averages over that.
  const auto slices = static_cast<double>(shape.slices);
  const double spread = std::min(0.9, std::sqrt(3 * (slices - 1) / static_cast<double>(keys)));
  const auto rate_at = [&](double factor) {
    return power((factor == 1 ? even : passing_chance(load * factor)).mean, shape.probes);
  };
  const double expected = (4 * rate_at(1) + rate_at(1 - spread) + rate_at(1 + spread)) / 6;
  // The second term is for the long upper tail that a sum over few sectors has.
  const double excess = unlucky_deviations * even.deviation / even.mean / std::sqrt(sectors);
  const double luck = 1 + excess + excess * excess;
  return expected <= target && expected * power(luck, shape.probes) <= tolerance * target;
}

core::BloomShape shape_with(u64 sectors, u32 probes) {
  const u64 slices = core::divide_up(sectors, core::max_slice_sectors);
  return {slices, static_cast<u32>(core::divide_up(sectors, slices)), probes};
}

core::BloomShape smallest_shape(u64 keys, double target) {
  // A classic filter is best with log2(1 / rate) bits set for each key.
  const auto probes_below = static_cast<u32>(-std::log2(target) / core::sector_words);
  std::optional<core::BloomShape> best;
  for (u32 probes = std::max(probes_below, 1U); probes <= probes_below + 1; ++probes) {
    u64 too_few = 0;
    u64 enough = keys / 64 + 1;
    while (!keeps_rate(shape_with(enough, probes), keys, target))
      too_few = std::exchange(enough, 2 * enough);
    while (enough - too_few > 1) {
      const u64 middle = too_few + (enough - too_few) / 2;
      (keeps_rate(shape_with(middle, probes), keys, target) ? enough : too_few) = middle;
    }
    if (!best || enough < best->sectors()) best = shape_with(enough, probes);
  }
  return *best;
}

}  // namespace

void check_spec(const FilterSpec& spec) {
  if (spec.capacity < 1 || spec.capacity > max_capacity) {
    throw UsageError(fmt::format("a filter's capacity must be from 1 to {:.0e}",
                                 static_cast<double>(max_capacity)));
  }
  if (!(spec.rate <= highest_rate)) {
    throw UsageError(fmt::format("the highest false-positive rate on offer is {}", highest_rate));
  }
  if (spec.rate < lowest_rate) {
    throw UsageError(fmt::format(
        "the hash cannot deliver a false-positive rate of {}; the lowest on offer is {}", spec.rate,
        lowest_rate));
  }
}

io::LayerHeader plan_layer(const FilterSpec& spec, std::size_t index) {
  // Each layer doubles the capacity of the whole.
  const u64 capacity =
      index == 0 ? spec.capacity : std::max(spec.capacity, least_grown_capacity) << (index - 1);
  // Add-if-new does not count the keys that it takes for members, so more than the capacity leave
  // their mark. At low rates that is within the tolerance.
  const double target = target_rate(spec, index);
  const u64 keys =
      target > 0.03 ? static_cast<u64>(static_cast<double>(capacity) / (1 - target)) : capacity;
  return {smallest_shape(keys, target), capacity, 0};
}

double allowed_rate(const FilterSpec& spec, std::size_t index) {
  return tolerance * target_rate(spec, index);
}

LayerCensus take_census(core::BloomShape shape, std::span<const core::Sector> sectors) {
  const double patterns = power(word_bits, core::sector_words);
  LayerCensus census;
  for (u64 slice = 0; slice < shape.slices; ++slice) {
    const auto [set_bits, held] =
        cpu::count_sectors(sectors.subspan(slice * shape.slice_sectors, shape.slice_sectors));
    census.set_bits += set_bits;
    census.rate += power(static_cast<double>(held) / patterns / shape.slice_sectors, shape.probes);
  }
  census.rate /= static_cast<double>(shape.slices);

  const auto bits = static_cast<double>(8 * shape.bytes());
  const double clear = std::max(bits - static_cast<double>(census.set_bits), 0.5) / bits;
  const double keys =
      std::log(clear) / std::log1p(-double{core::sector_words} / bits) / shape.probes;
  census.keys = static_cast<u64>(std::llround(keys));
  census.most_keys = static_cast<u64>(std::ceil(keys + 2 * std::sqrt(keys)));
  return census;
}

}  // namespace engine

FilterPlan plan_filter(std::uint64_t capacity, double rate) {
  const FilterSpec spec{.capacity = capacity, .rate = rate};
  engine::check_spec(spec);
  const io::LayerHeader layer = engine::plan_layer(spec, 0);
  const double classic_bits = static_cast<double>(capacity) * -std::log2(rate) / std::numbers::ln2;
  return {capacity, rate, io::filter_bytes({&layer, 1}),
          static_cast<u64>(std::ceil(classic_bits / 8))};
}

FilterPlan plan_filter_within(std::uint64_t capacity, std::uint64_t bytes) {
  const FilterPlan smallest = plan_filter(capacity, engine::highest_rate);
  if (smallest.bytes > bytes) {
    throw UsageError(fmt::format("{} keys need {} bytes even at a false-positive rate of {}",
                                 capacity, smallest.bytes, smallest.rate));
  }
  // The rates with three digits, in order, so that the answer can be typed back in as it is shown.
  constexpr int steps_per_decade = 900;
  const auto rate_at = [](int step) {
    const int lowest_exponent = static_cast<int>(std::lround(std::log10(engine::lowest_rate)));
    return std::stod(fmt::format("{}e{}", 100 + step % steps_per_decade,
                                 lowest_exponent - 2 + step / steps_per_decade));
  };
  int too_low = -1;
  int fitting = 12 * steps_per_decade - 1;
  while (fitting - too_low > 1) {
    const int middle = (too_low + fitting) / 2;
    const double rate = std::min(rate_at(middle), engine::highest_rate);
    (plan_filter(capacity, rate).bytes <= bytes ? fitting : too_low) = middle;
  }
  return plan_filter(capacity, rate_at(fitting));
}

}  // namespace bitsieve
