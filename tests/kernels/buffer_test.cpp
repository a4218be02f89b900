#include "kernels/support/buffer.hpp"

#include <gtest/gtest.h>
#include <malloc.h>

#include <algorithm>
#include <vector>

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

}  // namespace
}  // namespace bitsieve
