// Integers as people really save them, and bad input.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/shell.hpp"

namespace bitsieve::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

class IntegerInput : public ShellTest {
 protected:
  Outcome sort(std::string_view text, const std::string& flags = "") {
    folder.write("ids.txt", text);
    return run("bitsieve sort ids.txt " + flags);
  }
};

TEST_F(IntegerInput, FilesNeverRunTogether) {
  folder.write("a", "12");
  folder.write("b", "34\n");
  EXPECT_EQ(run("bitsieve sort a b"), prints("12\n34\n"));
}

TEST_F(IntegerInput, UntidyFilesGiveTheCleanResult) {
  for (const char* text : {"7\r\n7\n", "7\r7\r", "\n7\n\n\n7\n\n", "  7 \n\t7\t\n", "\"7\"\n\"7\"",
                           "7\xc2\xa0\n7\n", "7.0\n7.00\n", "7,\n,\n\"7\";;\n",
                           "\xef\xbb\xbf"
                           "7\n\xef\xbb\xbf"
                           "7\n"}) {
    EXPECT_EQ(sort(text), prints("7\n7\n")) << text;
  }
  folder.write("marked",
               "\xef\xbb\xbf"
               "7\n");
  EXPECT_EQ(run("bitsieve sort marked marked"), prints("7\n7\n"));
}

TEST_F(IntegerInput, NothingIsWrapped) {
  EXPECT_EQ(sort("4294967301\n5\n", "-u"), prints("5\n4294967301\n"));
  EXPECT_EQ(sort("4294967294\n3\n-2\n", "-u"), prints("-2\n3\n4294967294\n"));
  EXPECT_EQ(sort("18446744073709551615\n0\n4294967295\n"),
            prints("0\n4294967295\n18446744073709551615\n"));
  EXPECT_EQ(sort("9223372036854775807\n-0\n-9223372036854775808\n"),
            prints("-9223372036854775808\n0\n9223372036854775807\n"));
}

#ifndef __SANITIZE_ADDRESS__  // reserves terabytes
TEST_F(IntegerInput, AWideRangeNeedsLittleMemory) {
  EXPECT_EQ(
      run("ulimit -d 32000; bitsieve sort -u --threads 1", "0\n18446744073709551615\n4294967295\n"),
      prints("0\n4294967295\n18446744073709551615\n"));
}
#endif

TEST_F(IntegerInput, ValuesThatNoTypeHoldsAreErrors) {
  EXPECT_TRUE(
      fails(sort("1\n18446744073709551616\n"), {"ids.txt:2:", "18446744073709551616", "64 bits"}));
  EXPECT_TRUE(fails(sort("-9223372036854775809\n"), {"ids.txt:1:", "64 bits"}));
  EXPECT_TRUE(fails(sort("-1\n5\n18446744073709551615\n"), {"ids.txt:3:", "negative"}));
  folder.write("huge", "9223372036854775808\n");
  EXPECT_TRUE(fails(run("bitsieve count huge -", "1\n-1\n"), {"standard input:2:", "\"-1\""}));
}

TEST_F(IntegerInput, BadLinesNameTheirCause) {
  EXPECT_TRUE(fails(sort("1\nNULL\n2\n"), {"ids.txt:2:", "\"NULL\"", "missing"}));
  EXPECT_TRUE(fails(sort("0123\n123\n"), {"ids.txt:1:", "--type phone", "--type int"}));
  EXPECT_TRUE(fails(sort("+15550100\n"), {"--type phone", "--type int"}));
  EXPECT_TRUE(fails(sort("1,2,3\n"), {"--sep", "--column"}));
  EXPECT_TRUE(fails(sort("1,234\n"), {"--sep", "--column"}));
  EXPECT_TRUE(fails(sort("1.23457E+11\n"), {"digits were lost"}));
  EXPECT_TRUE(fails(sort("1.000\n"), {"decimal point"}));
  EXPECT_TRUE(fails(sort("9007199254740992.0\n"), {"rounded"}));
  EXPECT_TRUE(fails(sort("1\0002\0\n\0"s), {"UTF-16"}));
  EXPECT_TRUE(fails(sort("10.0.0.1\n"), {"--type ipv4"}));
  EXPECT_TRUE(fails(sort("555-0100\n"), {"--type phone"}));
  for (const char* line : {"1 2", "-", "--1", "1-", "- 1", "1-2", "0x1F", "# late comment"}) {
    EXPECT_TRUE(fails(sort("5\n"s + line + "\n"), {"ids.txt:2:", line}));
  }
}

TEST_F(IntegerInput, TypeIntSettlesPrefixes) {
  EXPECT_EQ(sort("0123\n123\n+5\n-007\n000000000000000000000000001\n", "--type int"),
            prints("-7\n1\n5\n123\n123\n"));
}

TEST_F(IntegerInput, QuotedBytesAreEscapedAndCutShort) {
  const Outcome outcome = sort("1\n\x1b[2J\xff" + std::string(1000, 'x'));
  EXPECT_TRUE(fails(outcome, {R"("\x1b[2J\xffxxx)", "\"..."}));
  EXPECT_LT(outcome.err.size(), 250U);
}

TEST_F(IntegerInput, TheFirstBadLineIsReportedAtAnyThreadCount) {
  ASSERT_EQ(run("(echo id; seq 200000; echo oops; seq 200000; echo again) | sed 's/$/\\r/' >ids"),
            prints(""));
  for (const int threads : {1, 2, 7}) {
    EXPECT_TRUE(fails(run(fmt::format("bitsieve sort ids --threads {}", threads)),
                      {"ids:200002:", "oops"}));
  }
}

TEST_F(IntegerInput, AnEndlessLineIsRefused) {
  EXPECT_TRUE(fails(run("bitsieve sort /dev/zero"), {"/dev/zero:1:", "16 MiB"}));
}

TEST_F(IntegerInput, AHeadingIsSkippedAndNamed) {
  EXPECT_EQ(sort("user_id\n2\n1\n"),
            (Outcome{0, "1\n2\n", "bitsieve: ids.txt: skipped the heading \"user_id\"\n"}));
  const Outcome outcome = sort("Export 2026-01-02 10:00\n# 2 rows\n\n\"user_id\"\n-------\n2\n1\n");
  EXPECT_EQ(outcome.out, "1\n2\n");
  EXPECT_THAT(outcome.err,
              testing::AllOf(HasSubstr("Export"), HasSubstr("# 2 rows"), HasSubstr("user_id")));
  for (const char* heading :
       {"id", "n", "col1", "2026 active users", "编号", "Kundennummer (neu)"}) {
    EXPECT_EQ(sort(heading + "\n5\n"s).out, "5\n") << heading;
  }
  EXPECT_EQ(sort("user_id\n").status, 0);
}

TEST_F(IntegerInput, AMistypedFirstValueIsNoHeading) {
  for (const char* line : {"NULL", "nan", "#N/A", "l234", "12O4", "12ab", "1O", "ID4711", "#123",
                           "1 234", "−5", "１２３", "'123", "?"}) {
    EXPECT_TRUE(fails(sort(line + "\n5\n"s), {"ids.txt:1:"})) << line;
  }
}

TEST_F(IntegerInput, AFileOfWordsIsNoEmptyList) {
  EXPECT_TRUE(fails(sort("alice\nbob\n"), {"ids.txt:1:", "no integers"}));
}

TEST_F(IntegerInput, UnreadableFilesAreErrors) {
  EXPECT_TRUE(fails(run("bitsieve sort - missing"), {"missing", "No such file"}));
  EXPECT_TRUE(fails(run("bitsieve count ."), {"Is a directory"}));
  EXPECT_TRUE(fails(run("bitsieve sort <&-"), {"standard input"}));
}

}  // namespace
}  // namespace bitsieve::test
