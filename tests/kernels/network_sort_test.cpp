#include "kernels/cpu/simd/network_sort.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "kernels/core/range.hpp"
#include "tests/support/expected.hpp"
#include "tests/support/instruction_sets.hpp"

namespace bitsieve::test {
namespace {

class NetworkSort : public testing::TestWithParam<i64> {
 protected:
  /// Returns whether it took the keys.
  template <class Key>
  static bool check_as(const std::vector<u64>& drawn, bool is_signed) {
    const Key origin = core::origin_of<Key>(is_signed);
    std::vector<Key> keys(drawn.begin(), drawn.end());
    std::vector<Key> expected = keys;
    const bool taken = cpu::network_ops<Key>().try_sort(keys, origin, keys.data());
    const auto in_order = [=](Key a, Key b) { return (a ^ origin) < (b ^ origin); };
    if (taken) std::sort(expected.begin(), expected.end(), in_order);
    EXPECT_TRUE(keys == expected) << keys.size();
    return taken;
  }

  static bool check(const std::vector<u64>& keys, bool is_signed) {
    const bool narrow = check_as<u32>(keys, is_signed);
    return check_as<u64>(keys, is_signed) && narrow;
  }

 private:
  ForcedInstructionSet forced_{GetParam()};
};

TEST_P(NetworkSort, SortsEverySizeThatItTakes) {
  for (u64 size = 0; size < 10'000; size += size < 300 ? 1 : size / 5) {
    const bool taken = check(random_keys(size, 0, ~u64{0}, size), size % 2 == 0);
    EXPECT_TRUE(taken || size > 512 || GetParam() == HWY_SCALAR);
    check(random_keys(size, -(size / 2), size, size), true);
    check(random_keys(size, ~u64{3}, 3, size), false);
  }
}

INSTANTIATE_TEST_SUITE_P(InstructionSets, NetworkSort, testing::ValuesIn(instruction_sets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

}  // namespace
}  // namespace bitsieve::test
