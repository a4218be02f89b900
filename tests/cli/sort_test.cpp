// sort and count: what they print.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/shell.hpp"

namespace bitsieve::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

using SortCommand = ShellTest;

constexpr std::string_view values = "10\n-3\n9\n10\n7\n-3\n10\n";

TEST_F(SortCommand, SelectsAndReversesOnEveryDevice) {
  for (const std::string program : {"bitsieve sort", "bitsieve sort --verify --threads 3",
                                    "bitsieve sort --device reference"}) {
    EXPECT_EQ(run(program, values), prints("-3\n-3\n7\n9\n10\n10\n10\n"));
    EXPECT_EQ(run(program + " -u", values), prints("-3\n7\n9\n10\n"));
    EXPECT_EQ(run(program + " --once", values), prints("7\n9\n"));
    EXPECT_EQ(run(program + " --repeated", values), prints("-3\n10\n"));
    EXPECT_EQ(run(program + " --counts", values), prints("-3\t2\n7\t1\n9\t1\n10\t3\n"));
    EXPECT_EQ(run(program + " -nru", values), prints("10\n9\n7\n-3\n"));
    EXPECT_EQ(run(program + " -r --counts", values), prints("10\t3\n9\t1\n7\t1\n-3\t2\n"));
  }
}

TEST_F(SortCommand, Counts) {
  EXPECT_EQ(
      run("bitsieve count", values),
      prints("total     7\ndistinct  4\nonce      2\nrepeated  2\nmin       -3\nmax       10\n"));
  EXPECT_EQ(
      run("bitsieve count --json", "18446744073709551615\n1\n1\n"),
      prints(R"({"total":3,"distinct":2,"once":1,"repeated":1,"min":1,"max":18446744073709551615})"
             "\n"));
}

TEST_F(SortCommand, TakesAnEmptyFile) {
  EXPECT_EQ(run("bitsieve sort"), prints(""));
  EXPECT_EQ(run("bitsieve count --json"),
            prints(R"({"total":0,"distinct":0,"once":0,"repeated":0,"min":null,"max":null})"
                   "\n"));
}

TEST_F(SortCommand, MixesFilesPipesAndFormats) {
  folder.write("a.txt", "5\n1\n");
  EXPECT_EQ(run("echo -4 | bitsieve sort -o b.npy && bitsieve sort a.txt - b.npy <(echo 3)", "2\n"),
            prints("-4\n1\n2\n3\n5\n"));
}

TEST_F(SortCommand, AgreesWithGnuSortOnManyChunks) {
  ASSERT_EQ(
      run("bitsieve gen ints -n 3e5 --min -2e5 --max 1e6 -o keys; LC_ALL=C sort -n keys >all"),
      prints(""));
  EXPECT_EQ(run("bitsieve sort keys --threads 1 | cmp - all"), prints(""));
  EXPECT_EQ(run("cat keys | bitsieve sort -r --threads 5 | tac | cmp - all"), prints(""));
  EXPECT_EQ(run("bitsieve sort --once keys --verify | cmp - <(uniq -u all)"), prints(""));
}

TEST_F(SortCommand, TakesAFarOutlierAtTheEndOfAPipe) {
  EXPECT_EQ(run("(seq 300000; echo 18446744073709551615) | bitsieve sort | tail -2"),
            prints("300000\n18446744073709551615\n"));
  EXPECT_EQ(run("(seq 300000; echo -9223372036854775808) | bitsieve sort -ur | tail -2"),
            prints("1\n-9223372036854775808\n"));
}

TEST_F(SortCommand, ShowsStatsOnStandardError) {
  const Outcome outcome = run("bitsieve sort -u --stats", values);
  EXPECT_EQ(outcome.out, "-3\n7\n9\n10\n");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("cpu ("), HasSubstr("direct bitmap"),
                                 HasSubstr("read and partition"), HasSubstr("sort and write")));
}

TEST_F(SortCommand, ShowsProgressOnlyOnATerminal) {
  folder.write("slow", "(seq 30000; sleep 0.8) | bitsieve sort -o sorted");
  EXPECT_EQ(run("bash slow"), prints(""));
  if (run("command -v script").status != 0) GTEST_SKIP() << "needs util-linux's script";
  const Outcome on_terminal = run("script -qec 'bash slow' /dev/null");
  EXPECT_THAT(on_terminal.out,
              AllOf(HasSubstr("\rreading 169 kbytes"), testing::EndsWith("\r\x1b[K")));
}

TEST_F(SortCommand, GivesTheKnownCountsOfRealIdSets) {
  if (outside_data().empty()) GTEST_SKIP() << "needs BITSIEVE_TEST_DATA";
  ASSERT_EQ(run(fmt::format("ln -s '{}'/idsets/wikileaks-noquotes/* .", outside_data())),
            prints(""));
  EXPECT_THAT(run("bitsieve count --json --sep , *.txt").out,
              HasSubstr(R"("total":275355,"distinct":242540,"once":211020)"));
  EXPECT_EQ(run("bitsieve sort -u --verify --sep , *.txt | sha256sum | cut -c-16"),
            prints("2dd194c2b06223f4\n"));
}

}  // namespace
}  // namespace bitsieve::test
