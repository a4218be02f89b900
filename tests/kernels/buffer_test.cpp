#include "kernels/support/buffer.hpp"

#include <gtest/gtest.h>
#include <malloc.h>

#include <algorithm>
#include <vector>

#include "bitsieve/set.hpp"

namespace bitsieve {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

std::size_t allocated_bytes() {
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

/// How much more is allocated once many large buffers have been freed.
std::size_t bytes_kept() {
  const std::size_t before = allocated_bytes();
  {
    std::vector<Buffer<char>> buffers(100);
    for (Buffer<char>& buffer : buffers) buffer.take(8 * mebibyte);
  }
  return std::max(allocated_bytes(), before) - before;
}

TEST(Buffer, KeepsLittleForReuseAndNothingWhileMemoryIsTight) {
  return_freed_memory();
  EXPECT_LE(bytes_kept(), 64 * mebibyte);  // with the padding that aligns them
  const TightMemory tight;
  EXPECT_LT(bytes_kept(), mebibyte);
}

TEST(Buffer, IsNeverReusedForMoreThanItHolds) {
  Buffer<char> unrounded;
  {
    const TightMemory tight;
    unrounded.take(mebibyte);
  }
  unrounded = {};
  const Buffer<char> larger(2 * mebibyte);
  EXPECT_GE(malloc_usable_size(larger.data()), 2 * mebibyte);
}

TEST(Buffer, StaysWithNoSetThatUsesLittleOfIt) {
  const auto bitmaps = [](std::uint32_t shared_slices) {
    std::vector<std::uint32_t> keys;
    for (std::uint32_t slice = 0; slice < 1000; ++slice) {
      const std::uint32_t first = (slice << 16) + (slice < shared_slices ? 0 : 5000);
      for (std::uint32_t i = 0; i < 4100; ++i) keys.push_back(first + i);
    }
    return IntSet(keys);
  };
  const IntSet first = bitmaps(1000);
  const IntSet second = bitmaps(200);
  return_freed_memory();
  const std::size_t before = allocated_bytes();
  const IntSet both = first & second;
  return_freed_memory();
  EXPECT_EQ(both.size(), 200 * 4100);
  EXPECT_LT(allocated_bytes(), before + 6 * mebibyte);
}

}  // namespace
}  // namespace bitsieve
