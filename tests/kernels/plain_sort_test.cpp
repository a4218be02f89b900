// The sort for keys that no bitmap suits, on keys that take each of its ways.
#include <gtest/gtest.h>

#include <algorithm>

#include "kernels/core/mix.hpp"
#include "kernels/core/range.hpp"
#include "kernels/cpu/digit_plan.hpp"
#include "kernels/cpu/sorted.hpp"
#include "tests/support/instruction_sets.hpp"

namespace bitsieve::test {
namespace {

using Scramble = u64 (*)(u64 random);

template <class Key>
std::vector<Key> scrambled_keys(std::size_t size, Scramble scramble) {
  std::vector<Key> keys(size);
  for (u64 i = 0; i < size; ++i) keys[i] = static_cast<Key>(scramble(core::random_at(size, i)));
  return keys;
}

constexpr Scramble any_key = [](u64 random) { return random; };
constexpr Scramble packed_pair = [](u64 random) { return random % 200 << 40 | random >> 54; };
constexpr Scramble any_width = [](u64 random) { return random >> random % 64; };
constexpr Scramble with_outliers = [](u64 random) {
  return random % 200 == 0 ? random : 1'000'000 + (random >> 45);
};

class PlainSort : public testing::TestWithParam<i64> {
 protected:
  template <class Key>
  static void check_as(std::size_t size, Scramble scramble, bool is_signed) {
    std::vector<Key> keys = scrambled_keys<Key>(size, scramble);
    std::vector<Key> expected = keys;
    const Key origin = core::origin_of<Key>(is_signed);
    std::sort(expected.begin(), expected.end(),
              [=](Key a, Key b) { return (a ^ origin) < (b ^ origin); });
    std::vector<Key> apart(size);
    Buffer<Key> scratch;
    cpu::plain_sort<Key>(keys, is_signed, apart.data(), scratch);
    cpu::plain_sort<Key>(keys, is_signed, keys.data(), scratch);
    EXPECT_TRUE(apart == expected && keys == expected) << size << " keys of " << sizeof(Key);
  }

  static void check(Scramble scramble) {
    for (const std::size_t size : {0, 700, 4101, 20'001}) {
      for (const bool is_signed : {false, true}) {
        check_as<u32>(size, scramble, is_signed);
        check_as<u64>(size, scramble, is_signed);
      }
    }
  }

 private:
  ForcedInstructionSet forced_{GetParam()};
};

TEST_P(PlainSort, SortsKeysThatTwoDigitsTellApart) {
  check(any_key);
  check([](u64 random) { return random % 5000 - 2500; });
  check([](u64 random) { return random % 99'999 + (u64{1} << 63) - 500; });
  check([](u64 random) { return random & 0x0ff0'0000; });
  check([](u64 random) { return random & 8; });
  check([](u64 /*random*/) { return u64{7}; });
}

TEST_P(PlainSort, SortsKeysThatNeedMoreDigits) {
  check(packed_pair);
  check([](u64 random) { return (core::mix(random % 40) >> 34) + (random >> 56); });
}

TEST_P(PlainSort, SortsHeavyTailsAndFarOutliers) {
  check(any_width);
  check([](u64 random) { return u64{static_cast<u32>(random >> 32) >> random % 32}; });
  check([](u64 random) { return -any_width(random); });
  check(with_outliers);
  check([](u64 random) { return random % 8 == 0 ? u64{1} << 63 : (random >> 40) - 5000; });
  check([](u64 random) { return random % 70 == 0 ? random >> 50 : ~u64{0} - (random >> 44); });
}

TEST_P(PlainSort, SortsCloseKeysThatTheSampleMisses) {
  check([](u64 random) { return random % 300 == 0 ? ~u64{0} - (random >> 58) : random; });
  check([](u64 random) { return random % 300 == 0 ? random >> 58 : random; });
  check([](u64 random) { return core::mix(random % 9000) + (random >> 61); });
}

INSTANTIATE_TEST_SUITE_P(InstructionSets, PlainSort, testing::ValuesIn(instruction_sets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

TEST(DigitPlanning, TakesNoMoreDigitsThanTheKeysNeed) {
  const std::size_t lanes = 4;
  const auto random = cpu::plan_digits<u64>(scrambled_keys<u64>(5000, any_key), 0, lanes).value();
  EXPECT_EQ(random.size, 2);
  EXPECT_FALSE(random.is_exact);
  const auto pairs =
      cpu::plan_digits<u64>(scrambled_keys<u64>(5000, packed_pair), 0, lanes).value();
  EXPECT_LE(pairs.size, 3);
}

TEST(DigitPlanning, ScalesKeysThatPlainDigitsWouldCrowd) {
  const auto scaling_for = [](Scramble scramble) {
    return cpu::plan_digits<u64>(scrambled_keys<u64>(20'001, scramble), 0, 4).value().scale.scaling;
  };
  EXPECT_EQ(scaling_for(any_key), cpu::Scaling::plain);
  EXPECT_EQ(scaling_for(any_width), cpu::Scaling::magnitude);
  EXPECT_EQ(scaling_for(with_outliers), cpu::Scaling::clamped);
}

}  // namespace
}  // namespace bitsieve::test
