// The emulation is worth only the faults that it exposes.
#include <gtest/gtest.h>

#include <numeric>
#include <vector>

#include "kernels/cuda/collectives.cuh"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/shared_memory.cuh"
#include "tests/simt/simt.hpp"

namespace bitsieve::cuda {
namespace {

constexpr u32 threads = 128;

__global__ void reverse_block(u32* out, bool with_barrier) {
  u32* shared = shared_memory<u32>();
  shared[threadIdx.x] = threadIdx.x;
  if (with_barrier) __syncthreads();
  out[threadIdx.x] = shared[blockDim.x - 1 - threadIdx.x];
}

__global__ void scan_block(u32* out, bool total) {
  const Prefix prefix = (*shared_memory<BlockScan>())(threadIdx.x);
  out[threadIdx.x] = total ? prefix.total : prefix.before;
}

__global__ void diverge(u32* /*out*/, bool in_warp) {
  if (threadIdx.x == 5) return;
  in_warp ? static_cast<void>(__ballot_sync(whole_warp, true)) : __syncthreads();
}

std::vector<u32> run(void (*kernel)(u32*, bool), bool option,
                     std::size_t shared_bytes = 4 * threads) {
  const Stream stream;
  DeviceBuffer<u32> out;
  launch(kernel, {1, threads, shared_bytes}, stream.get(), out.take(threads), option);
  std::vector<u32> result(threads);
  copy_and_wait(result.data(), out.data(), threads, stream.get());
  return result;
}

TEST(Emulator, ShowsAMissingBarrier) {
  simt::reset();
  std::vector<u32> reversed(threads);
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  EXPECT_EQ(run(reverse_block, true), reversed);
  EXPECT_NE(run(reverse_block, false), reversed);
}

TEST(Emulator, OrdersThreadsByItsSeed) {
  const auto racy_result = [](u64 seed) {
    simt::reset({.seed = seed});
    return run(reverse_block, false);
  };
  EXPECT_EQ(racy_result(1), racy_result(1));
  EXPECT_NE(racy_result(1), racy_result(2));
}

TEST(Emulator, RunsWarpCalls) {
  simt::reset();
  std::vector<u32> expected(threads);
  for (u32 i = 1; i < threads; ++i) expected[i] = i * (i - 1) / 2;
  EXPECT_EQ(run(scan_block, false), expected);
  EXPECT_EQ(run(scan_block, true), std::vector<u32>(threads, threads * (threads - 1) / 2));
}

TEST(Emulator, ShowsAMissingWait) {
  simt::reset();
  const Stream writer;
  const Stream reader;
  DeviceBuffer<u32> word;
  zero_async(word.take(1), 1, writer.get());
  EXPECT_NE(read_back(word.data(), reader.get()), 0U);
  writer.wait();
  EXPECT_EQ(read_back(word.data(), reader.get()), 0U);
}

TEST(Emulator, RefusesMoreSharedMemoryThanTheOldestGpuHas) {
  simt::reset();
  EXPECT_EQ(run(reverse_block, true, 64 << 10).front(), threads - 1);
  EXPECT_THROW(run(reverse_block, true, (64 << 10) + 1), Error);
}

TEST(EmulatorDeathTest, StopsAtADivergentBarrierOrWarpCall) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(run(diverge, false), "not every thread");
  EXPECT_DEATH(run(diverge, true), "not every thread");
}

}  // namespace
}  // namespace bitsieve::cuda
