#include "kernels/cpu/text_set.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>
#include <string>

#include "kernels/core/hash.hpp"

namespace bitsieve::cpu {
namespace {

void check_against_std_set(u64 (*hash)(const std::string&), std::size_t distinct) {
  const auto set = make_text_set();
  std::set<std::string> shadow;
  std::mt19937_64 random(distinct);
  for (int round = 0; round < 30; ++round) {
    std::vector<std::string> texts(random() % (distinct / 8));
    std::vector<u64> hashes;
    for (std::string& text : texts) {
      const u64 id = random() % distinct;
      text = std::string(id % 997 == 0 ? 40'000 : id % 5, '\0') + std::to_string(id / 5);
      hashes.push_back(hash(text));
    }
    const std::vector<std::string_view> keys(texts.begin(), texts.end());
    std::vector<u8> answers(keys.size());
    set->contains(keys, hashes, answers);
    for (std::size_t i = 0; i < keys.size(); ++i) ASSERT_EQ(answers[i], shadow.contains(texts[i]));
    set->add_new(keys, hashes, answers);
    for (std::size_t i = 0; i < keys.size(); ++i)
      ASSERT_EQ(answers[i], shadow.insert(texts[i]).second);
  }
}

TEST(TextSet, AgreesWithStdSet) {
  check_against_std_set(
      [](const std::string& text) { return core::hash_bytes(text.data(), text.size()).low; },
      30'000);
}

TEST(TextSet, NeverMergesKeysWhoseHashesAgree) {
  check_against_std_set([](const std::string& /*text*/) { return ~u64{0}; }, 800);
  check_against_std_set([](const std::string& text) { return u64{text.size()} << 62; }, 800);
}

}  // namespace
}  // namespace bitsieve::cpu
