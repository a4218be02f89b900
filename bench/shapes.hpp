// The kinds of input that the benchmarks time.
#pragma once

#include <algorithm>
#include <functional>
#include <string_view>
#include <vector>

#include "bitsieve/generate.hpp"
#include "kernels/core/mix.hpp"

namespace bitsieve::bench {

struct Shape {
  std::string_view name;
  bool wide;  ///< 64-bit keys
  IntRecipe recipe;
  /// Applied to each of the recipe's values.
  std::function<u64(u64)> transform = [](u64 value) { return value; };
};

inline std::vector<Shape> shapes() {
  constexpr u64 max32 = ~u32{0};
  constexpr u64 max64 = ~u64{0};
  const auto upto = [](u64 max) { return IntRecipe{.max = max}; };
  const auto scramble = [](u64 value) { return core::mix(value); };
  const IntRecipe zipf{.distribution = Distribution::zipf};
  return {
      {"below-1e9", false, {}},
      {"below-1e9-wide", true, {}},
      {"all-uint32", false, upto(max32)},
      {"below-1e8", false, upto(99'999'999)},
      {"below-1e6", false, upto(999'999)},
      {"sparse-64", true, upto(max64)},
      {"sorted", false, {.arrangement = Arrangement::ascending}},
      {"reversed", false, {.arrangement = Arrangement::descending}},
      {"nearly-sorted",
       false,
       {.arrangement = Arrangement::ascending},
       [](u64 value) { return value + core::mix(value) % 1000; }},
      {"2-distinct", false, upto(1), scramble},
      {"16-distinct", false, upto(15), scramble},
      {"50-distinct", false, upto(49), scramble},
      {"1e3-distinct", false, upto(999), scramble},
      {"1e3-distinct-wide", true, upto(999), scramble},
      {"1e5-distinct", false, upto(99'999), scramble},
      {"1e5-distinct-wide", true, upto(99'999), scramble},
      {"zipf", false, zipf},
      {"zipf-scrambled", true, zipf, scramble},
      {"clustered", true, {.max = u64{1} << 40, .distribution = Distribution::clustered}},
      {"half-zero", false, {}, [](u64 value) { return value % 2 * value; }},
      {"outliers",
       true,
       {},
       [](u64 value) { return value % 1000 == 0 ? core::mix(value) : value; }},
  };
}

template <class Key>
std::vector<Key> make_keys(const Shape& shape, u64 count) {
  IntRecipe recipe = shape.recipe;
  recipe.count = count;
  std::vector<Key> keys(count);
  std::vector<u64> values(std::min<u64>(count, 1 << 16));
  for (u64 first = 0; first < count; first += values.size()) {
    values.resize(std::min<u64>(values.size(), count - first));
    generate_ints(recipe, first, values);
    for (u64 i = 0; i < values.size(); ++i)
      keys[first + i] = static_cast<Key>(shape.transform(values[i]));
  }
  return keys;
}

}  // namespace bitsieve::bench
