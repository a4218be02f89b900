#include "bitsieve/generate.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <vector>

#include "kernels/core/portable.hpp"

namespace bitsieve {
namespace {

std::vector<u64> values_of(const IntRecipe& recipe) {
  std::vector<u64> values(recipe.count);
  generate_ints(recipe, 0, values);
  return values;
}

TEST(Generate, SeedZeroIsThePublishedSplitMix64Sequence) {
  EXPECT_EQ(values_of({.count = 2, .max = ~u64{0}}),
            (std::vector<u64>{0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4}));
}

TEST(Generate, MeetsTheRangeTheShareOfDuplicatesAndTheOrder) {
  for (const auto distribution :
       {Distribution::uniform, Distribution::zipf, Distribution::clustered}) {
    for (const u64 max : {u64{799}, u64{1} << 20, ~u64{0}}) {
      IntRecipe recipe{1000, 7, u64{100}, max, 0.3, distribution};
      const std::vector<u64> values = values_of(recipe);
      const std::set<u64> distinct(values.begin(), values.end());
      EXPECT_EQ(distinct.size(), 700U);
      EXPECT_GE(*distinct.begin(), 100U);
      EXPECT_LE(*distinct.rbegin(), max);
      EXPECT_FALSE(std::is_sorted(values.begin(), values.end()));

      std::vector<u64> sorted = values;
      std::sort(sorted.begin(), sorted.end());
      recipe.arrangement = Arrangement::ascending;
      EXPECT_EQ(values_of(recipe), sorted);
    }
  }
}

TEST(Generate, FollowsTheDistribution) {
  const auto share = [](Distribution distribution, auto predicate) {
    const auto values =
        values_of({.count = 20'000, .max = u64{(1 << 20) - 1}, .distribution = distribution});
    return static_cast<double>(std::count_if(values.begin(), values.end(), predicate)) / 20'000;
  };
  EXPECT_NEAR(share(Distribution::uniform, [](u64 value) { return value < 1 << 18; }), 0.25, 0.02);
  EXPECT_NEAR(share(Distribution::zipf, [](u64 value) { return value < 1023; }), 0.5, 0.02);
  EXPECT_EQ(share(Distribution::clustered, [](u64 value) { return value % 1024 < 16; }), 1);
}

}  // namespace
}  // namespace bitsieve
