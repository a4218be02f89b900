// The vectorised table code, on each instruction set, against the plain code.
#include <gtest/gtest.h>

#include <random>

#include "host/io/line_reader.hpp"
#include "host/io/simd/index_fields.hpp"
#include "tests/support/instruction_sets.hpp"

namespace bitsieve::io {
namespace {

class Csv : public testing::TestWithParam<i64> {
 protected:
  /// Returns whether the vectorised code took the text.
  static bool check(const std::string& rows) {
    const std::string padded = rows + std::string(chunk_padding, '\n');
    const std::string_view text(padded.data(), rows.size());
    if (const auto whole = find_whole_quickly(text, ',')) {
      EXPECT_EQ(*whole, find_whole_plainly(text, ',')) << rows;
    }
    std::array<IndexRoom, 2> rooms;
    const std::optional<FieldIndex> quick = index_quickly(text, ',', rooms[0].take(text.size()));
    const FieldIndex plain = index_plainly(text, ',', rooms[1].take(text.size()));
    const auto parts = [](const FieldIndex& index) {
      return std::tuple(std::vector(index.field_ends.begin(), index.field_ends.end()),
                        std::vector(index.row_ends.begin(), index.row_ends.end()), index.lines,
                        index.last);
    };
    EXPECT_EQ(parts(quick.value_or(plain)), parts(plain)) << rows;
    return quick.has_value();
  }

 private:
  test::ForcedInstructionSet forced_{GetParam()};
};

TEST_P(Csv, TakesWhatProgramsWrite) {
  const std::array fields{
      "", "7", "some words", R"("")", R"("a,b")", "\"two\r\nlines\"", R"("say ""hi""")"};
  const std::array ends{",", ",", ",", "\n", "\r\n"};
  std::mt19937_64 random(1);
  std::string rows;
  for (int i = 0; i < 5000; ++i)
    rows.append(fields.at(random() % fields.size())).append(ends.at(random() % ends.size()));
  EXPECT_TRUE(check(rows));
}

TEST_P(Csv, AgreesWithThePlainCodeOrGivesUp) {
  constexpr std::string_view alphabet = "\"\"\",,\n\r a";
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 20'000 && !HasFailure(); ++trial) {
    std::string rows(random() % 70, ',');  // moves the rest across the edge of a word
    for (u64 count = random() % 9; count > 0; --count) rows += alphabet[random() % alphabet.size()];
    check(rows + '\n');
  }
}

INSTANTIATE_TEST_SUITE_P(InstructionSets, Csv, testing::ValuesIn(test::instruction_sets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

}  // namespace
}  // namespace bitsieve::io
