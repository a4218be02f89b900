// What the CUDA backend does on machines that only an emulation can supply on demand.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "host/engine/run.hpp"
#include "tests/simt/simt.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/expected.hpp"

namespace bitsieve::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class EmulatedMachine : public testing::Test {
  void TearDown() override { simt::reset(); }
};

TEST_F(EmulatedMachine, NamesWhyItCannotBeUsed) {
  const std::vector<std::pair<simt::Machine, std::string>> cases{
      {{.driver_version = 0}, "no NVIDIA driver"},
      {{.driver_version = 12040}, "supports CUDA 12.4, and this build needs 13.0"},
      {{.devices = 0}, "no GPU is visible"},
      {{.capability = 70}, "sm_70, is older than sm_75"},
  };
  for (const auto& [machine, cause] : cases) {
    simt::reset(machine);
    EXPECT_THAT([] { cuda::make_backend(); }, ThrowsMessage<Error>(HasSubstr(cause)));
  }
}

void fail_each_call(const std::function<void()>& work) {
  simt::reset();
  work();
  const u64 calls = simt::fallible_calls();
  for (u64 call = 0; call < calls; ++call) {
    simt::reset({.failing_call = call});
    EXPECT_THAT(work, ThrowsMessage<Error>(HasSubstr("CUDA failed"))) << call;
    EXPECT_EQ(simt::live_resources(), 0U) << call;
  }
}

TEST_F(EmulatedMachine, ReportsAFailureOfAnyCallAndLeaksNothing) {
  const std::vector<u64> keys = random_keys(3000, 0, 60'000, 1);
  fail_each_call([&] {
    EXPECT_EQ(run_tally(*cuda::make_backend(tiny_cuda_tuning()), keys, {Selection::counts}),
              expected_result(keys, {Selection::counts}));
  });
}

TEST_F(EmulatedMachine, ReportsAFailureOfAnyCallOnASet) {
  const std::vector<u32> keys{7, 3, 70'000, 5};
  fail_each_call([&] {
    const auto set = cuda::make_backend(tiny_cuda_tuning())->make_set({std::span(keys)});
    std::vector<u32> members(4);
    set->combine(SetOperation::set_or, *set)->copy_to(std::span(members));
    std::vector<u8> found(4);
    set->contains({std::span(keys)}, found);
    EXPECT_THAT(members, testing::ElementsAre(3, 5, 7, 70'000));
    EXPECT_THAT(found, testing::Each(1));
    EXPECT_EQ(set->view().count, 2U);
  });
}

/// The devices that get to run, when the engine is told to expect `expected_keys`.
std::vector<std::string> devices_tried(Device device, u64 expected_keys) {
  const std::vector<u64> keys = random_keys(1000, 0, 5000, 1);
  std::vector<std::string> tried;
  engine::with_backend({device, 1}, expected_keys, [&](const auto& backend, Device used) {
    tried.emplace_back(used == Device::cuda ? "cuda" : "cpu");
    EXPECT_EQ(run_tally(*backend, keys, {}), expected_result(keys, {}));
  });
  return tried;
}

TEST_F(EmulatedMachine, IsChosenOnlyWhereItPays) {
  simt::reset();
  EXPECT_THAT(devices_tried(Device::automatic, 1'000'000), testing::ElementsAre("cpu"));
  EXPECT_EQ(simt::fallible_calls(), 0U);
  EXPECT_THAT(devices_tried(Device::automatic, 10'000'000'000), testing::ElementsAre("cuda"));
  simt::reset({.devices = 0});
  EXPECT_THAT(devices_tried(Device::automatic, 10'000'000'000), testing::ElementsAre("cpu"));
}

TEST_F(EmulatedMachine, HandsOverToTheCpuWhenFullUnlessItWasAskedFor) {
  simt::reset({.memory_bytes = 10'000});
  EXPECT_THAT(devices_tried(Device::automatic, 10'000'000'000),
              testing::ElementsAre("cuda", "cpu"));
  EXPECT_THAT([] { devices_tried(Device::cuda, 1); },
              ThrowsMessage<Error>(HasSubstr("out of memory")));
}

}  // namespace
}  // namespace bitsieve::test
