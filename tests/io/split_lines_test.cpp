#include "host/io/simd/split_lines.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <string>

#include "host/io/line_reader.hpp"
#include "tests/support/instruction_sets.hpp"

namespace bitsieve::test {
namespace {

class SplitLines : public testing::TestWithParam<i64> {
  ForcedInstructionSet forced_{GetParam()};
};

TEST_P(SplitLines, FindsShortLinesLongOnesAndBoth) {
  std::mt19937_64 random(1);
  std::vector<std::string_view> lines;
  for (const u64 longest : {1, 9, 60, 200, 20'000}) {
    std::string text(io::chunk_padding, '\n');
    std::vector<std::string> expected;
    std::size_t count = 0;
    for (; text.size() < 50'000; ++count) {
      const bool is_short = count % 100 > 90;
      const std::string line(random() % (is_short ? 2 : longest), static_cast<char>(count | 32));
      text += line + (random() % 4 == 0 ? "\r\n" : "\n");
      if (!line.empty()) expected.push_back(line);
    }
    const std::size_t size = text.size() - io::chunk_padding;
    text.append(io::chunk_padding, '\n');
    EXPECT_EQ(io::split_lines({text.data() + io::chunk_padding, size}, lines), count);
    EXPECT_TRUE(std::ranges::equal(lines, expected)) << longest;
  }
}

INSTANTIATE_TEST_SUITE_P(InstructionSets, SplitLines, testing::ValuesIn(instruction_sets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

}  // namespace
}  // namespace bitsieve::test
