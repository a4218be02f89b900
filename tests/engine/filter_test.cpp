// The Bloom filter's promises.
#include "host/engine/filter.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/cpu/backend.hpp"
#include "tests/support/expected.hpp"
#include "tests/support/scratch_folder.hpp"

namespace bitsieve::test {
namespace {

std::vector<u64> strided(u64 first, u64 count, u64 stride = 1) {
  std::vector<u64> keys(count);
  for (u64 i = 0; i < count; ++i) keys[i] = (first + i) * stride;
  return keys;
}

template <class Key>
double share_found(const BloomFilter& filter, const std::vector<Key>& keys) {
  std::vector<u8> found(keys.size());
  filter.may_contain(std::span<const Key>(keys), found);
  return static_cast<double>(std::count(found.begin(), found.end(), 1)) /
         static_cast<double>(keys.size());
}

BloomFilter filter_of(const std::vector<u64>& keys, u64 capacity, double rate) {
  BloomFilter filter({KeyType::integer, capacity, rate});
  filter.add(std::span<const u64>(keys));
  return filter;
}

TEST(Filter, TakesNarrowKeysAsTheirValues) {
  std::vector<i32> narrow(70'000);  // more than one batch
  std::iota(narrow.begin(), narrow.end(), -999);
  BloomFilter filter({KeyType::integer, 100'000, 1e-9}, {.threads = 1});
  filter.add(std::vector<i64>{-5, 69'000});
  std::vector<u8> fresh(narrow.size());
  filter.add_new(narrow, fresh);
  EXPECT_EQ(std::count(fresh.begin(), fresh.end(), 0), 2);
  EXPECT_EQ(fresh[994] + fresh.back(), 0);
  EXPECT_EQ(share_found(filter, std::vector<i64>(narrow.begin(), narrow.end())), 1);
  EXPECT_EQ(share_found(filter, std::vector<u32>{7, static_cast<u32>(-5)}), 0.5);
}

TEST(Filter, MeasuresItsRateOnSequentialAndStridedKeys) {
  for (const double rate : {1e-2, 1e-3}) {
    for (const u64 stride : {u64{1}, u64{1} << 32, core::golden_step}) {
      const BloomFilter filter = filter_of(strided(0, 100'000, stride), 100'000, rate);
      EXPECT_EQ(share_found(filter, strided(0, 100'000, stride)), 1);
      const double measured = share_found(filter, strided(100'000, 3'000'000, stride));
      EXPECT_LE(measured, 1.1 * rate) << stride;
      // So the rate that info() derives from the bits can stand in where measuring takes too long.
      EXPECT_NEAR(measured / filter.info().current_rate, 1, 0.07);
    }
  }
}

TEST(Filter, MeasuresItsRateOnNearlyIdenticalStrings) {
  std::vector<std::string> urls;
  urls.reserve(550'000);
  for (int i = 0; i < 550'000; ++i)
    urls.push_back(fmt::format("https://example.com/{:07}/index.html", i));
  const std::vector<std::string_view> members(urls.begin(), urls.begin() + 50'000);
  BloomFilter filter({KeyType::text, members.size(), 0.01});
  filter.add(std::span<const std::string_view>(members));
  EXPECT_EQ(share_found(filter, members), 1);
  EXPECT_LE(share_found<std::string_view>(filter, {urls.begin() + 50'000, urls.end()}), 0.011);
}

TEST(Filter, KeepsEveryRateAtEveryCapacityHoweverTheKeysFall) {
  for (const double rate : {1e-2, 2e-3, 1e-4, 1e-6, 1e-7, 1e-9, 1e-12}) {
    for (const u64 capacity : {1, 2, 10, 30, 100, 1000, 50'000}) {
      for (u64 seed = 0; seed < (capacity > 1000 ? 1 : 30); ++seed) {
        const FilterInfo info = filter_of(strided(seed << 32, capacity), capacity, rate).info();
        ASSERT_LE(info.current_rate, 1.1 * rate) << capacity << " keys, seed " << seed;
        ASSERT_EQ(info.layers, 1U);
      }
    }
  }
}

TEST(Filter, TinyOnesTurnAwayAMillionStrangers) {
  const std::vector<u64> strangers = strided(1000, 1'000'000);
  for (const u64 capacity : {1, 2, 10, 100}) {
    EXPECT_LE(share_found(filter_of(strided(0, capacity), capacity, 1e-7), strangers), 3e-6);
  }
}

TEST(Filter, TakesLittleMoreThanTheClassicOptimum) {
  for (int tenth = 20; tenth <= 120; ++tenth) {
    for (const u64 capacity : {100'000, 1'000'000'000}) {
      const double rate = std::max(std::pow(10, -tenth / 10.0), 1e-12);
      const double classic =
          static_cast<double>(capacity) * -std::log(rate) / std::pow(std::log(2), 2) / 8;
      EXPECT_LE(static_cast<double>(plan_filter(capacity, rate).bytes), 1.15 * classic) << rate;
    }
  }
  EXPECT_LE(plan_filter(100'000'000, default_false_positive_rate).bytes, 280'000'000U);
}

TEST(Filter, PlansTheLowestRateThatFits) {
  const FilterPlan plan = plan_filter_within(1'000'000, 2'000'000);
  EXPECT_LE(plan.bytes, 2'000'000U);
  EXPECT_GT(plan_filter(1'000'000, 0.99 * plan.rate).bytes, 2'000'000U);
  EXPECT_EQ(plan_filter_within(1, 1 << 20).rate, 1e-12);
}

TEST(Filter, KeepsItsRateAtAHundredTimesItsCapacity) {
  for (const auto& [capacity, rate] :
       {std::pair{1, 1e-2}, {100, 1e-2}, {5000, 1e-2}, {5000, 1e-9}}) {
    const std::vector<u64> keys = strided(0, 100 * capacity);
    const BloomFilter filter = filter_of(keys, capacity, rate);
    EXPECT_EQ(share_found(filter, keys), 1);
    EXPECT_GT(filter.info().layers, 1U);
    EXPECT_LE(filter.info().current_rate, 1.1 * rate);
    EXPECT_LE(share_found(filter, strided(1 << 30, 300'000)), 1.1 * rate);
  }
}

TEST(Filter, KeepsAHighRateWhenItCountsOnlyNewKeys) {
  const std::vector<u64> keys = strided(0, 100'000);
  std::vector<u8> fresh(keys.size());
  for (const double rate : {0.03, 0.1, 0.3, 0.5}) {
    BloomFilter filter({KeyType::integer, 30'000, rate});
    filter.add_new(std::span<const u64>(keys), fresh);
    EXPECT_LE(filter.info().current_rate, 1.1 * rate);
  }
}

TEST(Filter, DoesNotGrowForRepeats) {
  for (const u64 distinct : {700, 1000}) {
    BloomFilter filter = filter_of({}, 1000, 1e-4);
    for (int round = 0; round < 9; ++round) filter.add(std::span<const u64>(strided(0, distinct)));
    EXPECT_EQ(filter.info().layers, 1U);
    EXPECT_NEAR(static_cast<double>(filter.info().keys), static_cast<double>(distinct), 70);
  }
}

TEST(Filter, ItsBytesAndAnswersDoNotDependOnBatchesThreadsOrDevice) {
  const ScratchFolder folder;
  const std::vector<u64> keys = random_keys(300'000, 0, 200'000, 1);
  const auto fill = [&](bool with_answers, std::size_t batch, const Execution& execution) {
    BloomFilter filter({KeyType::integer, 140'000, 0.05}, execution);
    std::vector<u8> fresh(keys.size());
    for (std::size_t first = 0; first < keys.size(); first += batch) {
      const auto some = std::span(keys).subspan(first, std::min(batch, keys.size() - first));
      with_answers ? filter.add_new(some, std::span(fresh).subspan(first, some.size()))
                   : filter.add(some);
    }
    filter.save(folder.path("filter"));
    return std::pair(folder.read("filter"), fresh);
  };
  for (const bool with_answers : {false, true}) {
    const auto expected = fill(with_answers, 7, {Device::reference});
    EXPECT_TRUE(fill(with_answers, 997, {Device::cpu, 1}) == expected);
    EXPECT_TRUE(fill(with_answers, keys.size(), {Device::cpu, 3}) == expected);
    EXPECT_TRUE(fill(with_answers, keys.size(), {.memory = 20 << 20}) == expected);
  }
}

TEST(Filter, TakesAKeyAsItWouldTakeItsLine) {
  const std::vector<std::string_view> lines{"7", "-1", "18446744073709551615"};
  for (const KeyType type : {KeyType::text, KeyType::integer}) {
    BloomFilter filter({type, 10});
    filter.add(std::vector<i32>{7, -1});
    std::vector<u8> found(lines.size());
    filter.may_contain(lines, found);
    EXPECT_EQ(found, (std::vector<u8>{1, 1, 0}));
    EXPECT_TRUE(filter.may_contain("7") && filter.may_contain(i64{-1}) &&
                filter.may_contain(u64{7}));
    EXPECT_FALSE(filter.may_contain("8") || filter.may_contain(~u64{0}));
  }
  BloomFilter phones({KeyType::phone, 10});
  phones.add(std::vector<std::string_view>{"01-23"});
  EXPECT_TRUE(phones.may_contain("0123"));
  EXPECT_FALSE(phones.may_contain("123"));
  EXPECT_THROW(phones.add(std::vector<u64>{123}), UsageError);
  EXPECT_THROW(phones.add(std::vector<std::string_view>{"call me"}), UsageError);
  EXPECT_THROW(phones.may_contain(lines, {}), UsageError);
}

TEST(Filter, IsCopiedAndMerged) {
  BloomFilter one({KeyType::integer, 10});
  one.add(std::vector<u64>{1});
  BloomFilter other = one;
  other.add(std::vector<u64>{2});
  one.add(std::vector<u64>{3});
  EXPECT_FALSE(one.may_contain(u64{2}));
  const BloomFilter both = one | other;
  EXPECT_TRUE(both.may_contain(u64{2}) && both.may_contain(u64{3}));
  EXPECT_THROW(one | BloomFilter({KeyType::text, 10}), Error);
}

#ifndef __SANITIZE_ADDRESS__  // too slow there
TEST(Filter, UsesAllOfItsBitsAtAndPastTwoToThe32) {
  const auto backend = cpu::make_backend();
  for (const u64 slices : {8192, 9000}) {
    const core::BloomShape shape{slices, core::max_slice_sectors, 1};
    const auto layer = empty_layer(*backend, shape);
    const std::vector<std::string_view> letters{"a", "b", "c"};
    std::vector<core::Hash> hashes(3);
    backend->hash(letters, hashes);
    layer->add(std::span<const core::Hash>(hashes).first(1));
    std::vector<u8> found(3);
    layer->contains(std::span<const core::Hash>(hashes), found);
    EXPECT_EQ(found, (std::vector<u8>{1, 0, 0}));

    layer->add(std::span<const u64>(strided(0, 320'000)));
    const std::size_t stretch = shape.sectors() / 32;
    for (std::size_t part = 0; part < 32; ++part) {
      const auto sectors = layer->sectors().subspan(part * stretch, stretch);
      const auto used = std::count_if(sectors.begin(), sectors.end(),
                                      [](const auto& sector) { return sector.words[0] != 0; });
      EXPECT_NEAR(static_cast<double>(used), 9900, 500);
    }
  }
}
#endif

}  // namespace
}  // namespace bitsieve::test
