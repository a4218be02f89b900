#include "kernels/core/hash.hpp"

#include <gtest/gtest.h>

#include <array>
#include <random>
#include <set>
#include <string>

namespace bitsieve::core {
namespace {

Hash hash_text(const std::string& text) {
  return hash_bytes(text.data(), text.size());
}

void flip(std::string& text, std::size_t bit) {
  text[bit / 8] = static_cast<char>(text[bit / 8] ^ 1 << bit % 8);
}

TEST(Hash, EachInputBitFlipsEachOutputBitHalfOfTheTime) {
  constexpr int trials = 400;
  std::mt19937_64 random(1);
  for (const std::size_t size : {3, 7, 8, 16, 17, 33}) {
    for (std::size_t bit = 0; bit < 8 * size; ++bit) {
      std::array<int, 128> flips{};
      for (int trial = 0; trial < trials; ++trial) {
        std::string text(size, '\0');
        for (char& byte : text) byte = static_cast<char>(random());
        const Hash before = hash_text(text);
        flip(text, bit);
        const Hash after = hash_text(text);
        for (int i = 0; i < 64; ++i) {
          flips[i] += static_cast<int>((before.low ^ after.low) >> i & 1);
          flips[64 + i] += static_cast<int>((before.high ^ after.high) >> i & 1);
        }
      }
      for (const int count : flips)
        ASSERT_NEAR(count, trials / 2.0, 60) << size << " bytes, bit " << bit;
    }
  }
}

TEST(Hash, NearlyEqualKeysDifferInBothHalves) {
  std::set<std::string> keys;
  for (std::size_t size = 0; size <= 34; ++size) {
    std::string text(size, '\0');
    keys.insert(text);
    for (std::size_t first = 0; first < 8 * size; flip(text, first++)) {
      flip(text, first);
      for (std::size_t second = first + 1; second < 8 * size; second += 3) {
        flip(text, second);
        keys.insert(text);
        flip(text, second);
      }
    }
  }
  std::set<u64> halves;
  for (const std::string& key : keys) halves.insert({hash_text(key).low, hash_text(key).high});
  EXPECT_EQ(halves.size(), 2 * keys.size());
}

TEST(Hash, AnIntegerIsItsValueWhateverItsType) {
  EXPECT_EQ(hash_of(i64{5}), hash_of(u64{5}));
  EXPECT_NE(hash_of(i64{-1}), hash_of(~u64{0}));
}

}  // namespace
}  // namespace bitsieve::core
