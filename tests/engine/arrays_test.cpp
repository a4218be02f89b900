#include "bitsieve/arrays.hpp"

#include <gtest/gtest.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <random>
#include <vector>

namespace bitsieve {
namespace {

template <class Key>
class Arrays : public testing::Test {};

using KeyTypes = testing::Types<std::uint32_t, std::int32_t, std::uint64_t, std::int64_t>;
TYPED_TEST_SUITE(Arrays, KeyTypes, );

TYPED_TEST(Arrays, SortAndUniqueMatchTheStandardLibrary) {
  std::mt19937_64 random(1);
  std::vector<TypeParam> keys(5000);
  for (TypeParam& key : keys) key = static_cast<TypeParam>(random() % 9000 - 4500);
  std::vector<TypeParam> expected = keys;
  std::sort(expected.begin(), expected.end());

  std::vector<TypeParam> sorted = keys;
  sort(std::span(sorted), {.verify = true});
  EXPECT_EQ(sorted, expected);

  keys.resize(unique(std::span(keys), {.threads = 3}).size());
  expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
  EXPECT_EQ(keys, expected);
}

TYPED_TEST(Arrays, FinishInsideACancelledTaskGroup) {
  std::vector<TypeParam> keys(400'000);
  for (std::size_t i = 0; i < keys.size(); ++i)
    keys[i] = static_cast<TypeParam>(i * 7 % keys.size());
  tbb::task_group group;
  group.run_and_wait([&] {
    group.cancel();
    sort(std::span(keys));
  });
  EXPECT_TRUE(std::is_sorted(keys.begin(), keys.end()));
}

TYPED_TEST(Arrays, RefuseAnOutputThatIsShortOrOverlaps) {
  std::vector<TypeParam> memory(10);
  const std::span all(memory);
  EXPECT_THROW(select<TypeParam>(all.first(5), Selection::all, all.last(4)), UsageError);
  EXPECT_THROW(select<TypeParam>(all.first(6), Selection::all, all.last(6)), UsageError);
  EXPECT_THROW(select<TypeParam>(all, Selection::counts, all), UsageError);
}

}  // namespace
}  // namespace bitsieve
