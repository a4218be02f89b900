#include <gmock/gmock.h>

#include <limits>
#include <numeric>
#include <thread>

#include "bitsieve/set.hpp"
#include "tests/support/expected.hpp"
#include "tests/support/scratch_folder.hpp"

namespace bitsieve::test {
namespace {

using testing::ElementsAre;

TEST(IntSet, AddsRemovesAndCombines) {
  for (const Execution& execution :
       {Execution{}, Execution{Device::reference}, Execution{.verify = true}}) {
    IntSet set(std::vector<i32>{5, -1, 5, 70'000}, execution);
    const IntSet before = set;
    set.add(std::vector<u64>{9, 5});
    set.remove(std::vector<i64>{70'000, 4});
    EXPECT_THAT(set.to_vector<i32>(), ElementsAre(-1, 5, 9));
    EXPECT_THAT((set & before).to_vector<i64>(), ElementsAre(-1, 5));
    EXPECT_THAT((set ^ before).to_vector<u32>(), ElementsAre(9, 70'000));
    EXPECT_THAT((set - before).to_vector<u64>(), ElementsAre(9));
    EXPECT_EQ(set.count(SetOperation::set_and, before), 2U);
    EXPECT_EQ(set.count(SetOperation::set_or, before), 4U);
    EXPECT_EQ(set.count(SetOperation::set_xor, before), 2U);
    EXPECT_EQ(set.count(SetOperation::set_minus, before), 1U);
    EXPECT_TRUE((set | before) == (before | set));
    EXPECT_FALSE(set == before);
    EXPECT_TRUE((set &= IntSet()).empty());
    EXPECT_EQ(set.min(), std::nullopt);
  }
}

TEST(IntSet, ComparesByValueAndWrapsNothing) {
  constexpr u64 greatest = std::numeric_limits<u64>::max();
  IntSet set(std::vector<u64>{greatest, 1U << 31});
  EXPECT_FALSE(set.contains(i64{-1}));
  EXPECT_FALSE(set.contains(std::numeric_limits<i32>::min()));
  EXPECT_TRUE(set.contains(greatest));
  EXPECT_THROW((void)set.to_vector<i64>(), Error);
  set.add(std::vector<i64>{-1});
  EXPECT_EQ(set.size(), 3U);
  EXPECT_EQ(set.min(), Integer(i64{-1}));
  EXPECT_EQ(set.max(), Integer(greatest));
  EXPECT_THAT([&] { (void)set.to_vector<u64>(); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("from -1 to 18446744073709551615")));
  set.remove(std::vector<u64>{greatest});
  EXPECT_TRUE(set.fits<i64>());
  EXPECT_FALSE(set.fits<i32>());
}

TEST(IntSet, TakesMemoryAsItsMembersDo) {
  EXPECT_LE(IntSet(random_keys(10'000, 0, ~u64{0}, 1)).bytes(), 16U * 10'000);
  const std::vector<u64> dense = random_keys(500'000, u64{1} << 60, 999'999, 2);
  IntSet set(dense);
  EXPECT_LE(set.bytes(), 1'000'000U / 7);
  set.remove(std::span(dense).subspan(100));
  EXPECT_LE(set.bytes(), 2000U);
  std::vector<u32> consecutive(1 << 20);
  std::iota(consecutive.begin(), consecutive.end(), 0);
  EXPECT_EQ(IntSet(consecutive).bytes(), 16U * 16);
}

TEST(IntSet, ServesManyReadersAtOnce) {
  const std::vector<u64> keys = random_keys(50'000, 0, u64{1} << 40, 1);
  const IntSet set(keys);
  std::vector<std::vector<u8>> found(4, std::vector<u8>(keys.size()));
  std::vector<std::jthread> readers;
  readers.reserve(found.size());
  for (std::vector<u8>& own : found) readers.emplace_back([&] { set.contains(keys, own); });
  readers.clear();
  EXPECT_THAT(found, testing::Each(testing::Each(1)));
}

TEST(IntSet, SavesAndLoadsEveryFormat) {
  const ScratchFolder folder;
  const IntSet set(random_keys(20'000, 60'000, 100'000, 1));
  for (const char* name : {"a.roaring", "a.roaring64", "a.npy", "a.txt", "a.roaring64.zst"}) {
    set.save({folder.path(name)});
    EXPECT_TRUE(IntSet::load({{folder.path(name)}}) == set) << name;
  }
}

}  // namespace
}  // namespace bitsieve::test
