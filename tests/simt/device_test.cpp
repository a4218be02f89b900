// What the calls on device memory promise about waits, copies and allocations.
#include <gtest/gtest.h>

#include "tests/simt/simt.hpp"
#include "tests/support/device_array.hpp"
#include "tests/support/expected.hpp"

namespace bitsieve::test {
namespace {

TEST(EmulatedDeviceCalls, WaitOnlyForASizeAndLeaveTheKeysOnTheDevice) {
  const TestStream stream;
  const DeviceArray<u64> keys(random_keys(4000, 0, 9999, 1));
  const DeviceArray<u64> out(std::vector<u64>(4000));
  const DeviceArray<u8> answers(std::vector<u8>(4000));
  const DeviceArray<std::byte> block(std::vector<std::byte>(1 << 20));
  device::Arena arena(block.span());
  const device::Context context{stream.get(), &arena};
  BloomFilter filter({KeyType::integer, 10'000}, {Device::cuda});

  const simt::Activity start = simt::activity();
  const IntSet set = device::make_set(keys.span(), context);
  const simt::Activity with_set = simt::activity();
  device::sort<u64>(keys.span(), out.span(), context);
  device::contains(set, keys.span(), answers.span(), context);
  device::copy_to(set, out.span(), context);
  device::add(filter, keys.span(), context);
  device::add_new(filter, keys.span(), answers.span(), context);
  device::may_contain(filter, keys.span(), answers.span(), context);
  EXPECT_EQ(simt::activity().waits, with_set.waits);

  device::unique<u64>(keys.span(), out.span(), context);
  EXPECT_EQ(simt::activity().allocations, with_set.allocations);
  EXPECT_LT(simt::activity().bytes_to_host - start.bytes_to_host, 200U);
}

}  // namespace
}  // namespace bitsieve::test
