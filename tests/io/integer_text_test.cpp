// The vectorised parser and printer, on each instruction set, against the standard library and
// against the plain code.
#include "host/io/integer_text.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "host/io/line_reader.hpp"
#include "host/io/phone.hpp"
#include "host/io/simd/parse_integers.hpp"
#include "host/io/simd/print_integers.hpp"
#include "tests/support/instruction_sets.hpp"

namespace bitsieve::io {
namespace {

struct Parsed {
  std::optional<ParsedText> text;
  std::vector<u64> keys;
  friend bool operator==(const Parsed&, const Parsed&) = default;
};

template <class Parser>
Parsed parse_with(const Parser& parser, const std::string& text, Notation notation) {
  const std::string padding(chunk_padding, '\n');
  const std::string padded = padding + text + padding;
  Parsed parsed{{}, std::vector<u64>(key_capacity(text.size()))};
  parsed.text = parser({padded.data() + chunk_padding, text.size()}, notation, parsed.keys.data());
  parsed.keys.resize(parsed.text ? parsed.text->keys : 0);
  return parsed;
}

/// Every length, with the values on both sides of each power of ten and of two.
std::vector<u64> numbers(u64 greatest) {
  std::vector<u64> values{greatest};
  std::mt19937_64 random(greatest);
  for (u64 ten = 1, two = 1; two != 0; ten *= 10, two *= 2) {
    for (const u64 value : {ten - 1, ten, two - 1, two})
      values.push_back(std::min(value, greatest));
  }
  while (values.size() < 3000) values.push_back(std::min(random() >> random() % 64, greatest));
  return values;
}

class IntegerText : public testing::TestWithParam<i64> {
  test::ForcedInstructionSet forced_{GetParam()};
};

std::string printed_plainly(std::span<const u64> keys, std::span<const u64> counts, bool is_signed,
                            Notation notation = Notation::integer) {
  Buffer<char> scratch;
  return std::string(print_plainly(keys, counts, is_signed, scratch, notation));
}

TEST_P(IntegerText, PrintsAsTheStandardLibraryDoes) {
  Buffer<char> scratch;
  for (const u64 greatest : {u64{9}, u64{1} << 25, u64{99'999'999}, u64{1} << 52, ~u64{0}}) {
    const std::vector<u64> keys = numbers(greatest);
    const std::vector<u64> counts = numbers(greatest / 2);
    for (const bool is_signed : {false, true}) {
      EXPECT_EQ(print_quickly(keys, {}, is_signed, scratch), printed_plainly(keys, {}, is_signed));
      EXPECT_EQ(print_quickly(keys, counts, is_signed, scratch),
                printed_plainly(keys, counts, is_signed));
    }
  }
}

TEST_P(IntegerText, PrintsEveryGroupOfFourDigits) {
  std::vector<u64> keys;
  for (u64 four = 0; four < 10'000; ++four)
    keys.insert(keys.end(), {four * 10'000, four * 10'000 + 9999, four});
  Buffer<char> scratch;
  EXPECT_EQ(print_quickly(keys, {}, false, scratch), printed_plainly(keys, {}, false));
}

TEST_P(IntegerText, PrintsNeighboursAcrossEveryChangeOfLengthGroupAndSign) {
  std::vector<u64> middles{0, 300'000'000, u64{1} << 63, 18'446'744'073'700'000'000U};
  for (u64 power = 10; middles.size() < 23; power *= 10) middles.push_back(power);
  Buffer<char> scratch;
  for (const u64 middle : middles) {
    std::vector<u64> keys(1500);
    std::iota(keys.begin(), keys.end(), middle - 700);
    keys[1100] = middle / 3;  // a stranger between two that are alike
    for (const bool is_signed : {false, true})
      EXPECT_EQ(print_quickly(keys, {}, is_signed, scratch), printed_plainly(keys, {}, is_signed));
  }
}

TEST_P(IntegerText, ParsesWhatProgramsWrite) {
  if (GetParam() == HWY_SCALAR) GTEST_SKIP() << "has only the plain parser";
  const std::vector<u64> keys = numbers(~u64{0});
  for (const bool is_signed : {false, true}) {
    for (const auto& [indent, end] :
         {std::pair{"", "\n"}, {"", "\r\n"}, {"", "\r"}, {"  ", "\n\n"}}) {
      std::string text;
      for (const u64 key : keys) {
        text += indent + (is_signed ? std::to_string(static_cast<i64>(key)) : std::to_string(key)) +
                end;
      }
      text += '\n';
      const Parsed parsed = parse_with(parse_quickly, text, Notation::bare_integer);
      EXPECT_EQ(parsed.keys, keys);
      EXPECT_EQ(parsed, parse_with(parse_plainly, text, Notation::bare_integer));
    }
  }
}

TEST_P(IntegerText, ReadsBackThePhoneNumbersAndAddressesThatItPrints) {
  std::vector<u64> phones = numbers(shorter_phones.back() - 1);
  for (std::size_t i = 0; i < phones.size(); i += 2) phones[i] += phone_plus;
  for (const auto& [notation, keys] :
       {std::pair{Notation::phone, phones}, {Notation::ipv4, numbers(~u32{0})}}) {
    const std::string text = printed_plainly(keys, {}, false, notation);
    EXPECT_EQ(parse_with(parse_plainly, text, notation).keys, keys);
    if (GetParam() == HWY_SCALAR) continue;
    EXPECT_EQ(parse_with(parse_quickly, text, notation), parse_with(parse_plainly, text, notation));
  }
}

TEST_P(IntegerText, AgreesWithThePlainParserOrGivesUp) {
  const std::vector<std::string> pieces{"0",
                                        "7",
                                        "42",
                                        "-",
                                        "-",
                                        " ",
                                        "\n",
                                        "\n",
                                        "\r",
                                        "x",
                                        "+",
                                        ".",
                                        "123456789",
                                        "1.2.3.4",
                                        "255.0.",
                                        "18446744073709551615",
                                        "18446744073709551616",
                                        "9223372036854775808",
                                        "9223372036854775809",
                                        "99999999999999999999"};
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 16000; ++trial) {
    // Blank lines move the pieces across the edge of a vector or of a window.
    std::string text(trial % 2 == 0 ? random() % 70 : 4060 + random() % 40, '\n');
    for (u64 count = random() % 6; count > 0; --count) text += pieces[random() % pieces.size()];
    text += '\n';
    const auto notation = static_cast<Notation>(trial / 2 % 4);
    const Parsed quick = parse_with(parse_quickly, text, notation);
    if (!quick.text) continue;
    ASSERT_EQ(quick, parse_with(parse_plainly, text, notation))
        << quote(text.substr(text.find_first_not_of('\n')));
  }
}

INSTANTIATE_TEST_SUITE_P(InstructionSets, IntegerText, testing::ValuesIn(test::instruction_sets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

}  // namespace
}  // namespace bitsieve::io
