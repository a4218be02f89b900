// bloom build, add, merge, info and plan.
#include <gmock/gmock.h>

#include "tests/support/shell.hpp"

namespace bitsieve::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

using Bloom = ShellTest;

TEST_F(Bloom, BuildSizesItselfFromAFileOrAPipe) {
  EXPECT_EQ(run("seq 70000 >in; bitsieve bloom build in -o a --threads 1; cat in | bitsieve bloom "
                "build -o b --threads 4\n"
                "bitsieve bloom build in --capacity 7e4 -o c --device reference; cmp a b; cmp a c; "
                "bitsieve match -c a in; ls -A"),
            prints("70000\na\nb\nc\nin\n"));
  EXPECT_THAT(run("bitsieve bloom info --json a").out,
              AllOf(HasSubstr(R"("type":"text")"),
                    HasSubstr(R"("capacity":70000,"keys":70000,"layers":1,"fill":0.)"),
                    HasSubstr(R"("fpr":0.0001,)")));
}

TEST_F(Bloom, BuildSizesItselfForTheDistinctKeys) {
  ASSERT_EQ(run("for i in 1 2 3 4 5; do seq 20000; done | bitsieve bloom build -o f"), prints(""));
  EXPECT_THAT(run("bitsieve bloom info f").out,
              testing::ContainsRegex("capacity +2[0-4]...\nkeys +(19|20|21)...\nlayers +1\n"));
}

TEST_F(Bloom, AddGrowsTheFilter) {
  EXPECT_EQ(run("seq 10 | bitsieve bloom build --type int -o f; seq 9000 | bitsieve bloom add f; "
                "seq 9000 | bitsieve match -c f"),
            prints("9000\n"));
  EXPECT_TRUE(fails(run("bitsieve bloom add f --type text"), {"int", "text"}));
  EXPECT_TRUE(fails(run("bitsieve bloom add missing"), {"missing", "No such file"}));
}

TEST_F(Bloom, AFailureLeavesTheOldFilter) {
  ASSERT_EQ(run("seq 9999 | bitsieve bloom build --type int -o f; cp f old; ln f twin"),
            prints(""));
  EXPECT_TRUE(fails(run("bitsieve bloom add f", "0\nx\n"), {"standard input:2:"}));
  EXPECT_TRUE(fails(run("ulimit -f 1; bitsieve bloom add f", "0\n"), {"cannot write f"}));
  EXPECT_EQ(run("cmp f old; ls -A"), prints("f\nold\ntwin\n"));
}

TEST_F(Bloom, NeverReplacesAFileThatIsNoFilter) {
  folder.write("list", "a\nb\n");
  EXPECT_TRUE(fails(run("bitsieve bloom add list"), {"list is not a Bloom filter"}));
  EXPECT_TRUE(fails(run("bitsieve dedup --seen list"), {"list is not a Bloom filter"}));
  EXPECT_TRUE(fails(run("bitsieve bloom build list -o list"), {"its own inputs"}, 2));
  EXPECT_TRUE(fails(run(": >emptied; bitsieve dedup --seen emptied"), {"damaged", "empty"}));
  EXPECT_EQ(folder.read("list"), "a\nb\n");
}

TEST_F(Bloom, ConcurrentWritersLoseNothing) {
  EXPECT_EQ(
      run("bitsieve bloom build -o f --capacity 1e5 </dev/null\n"
          "for i in 1 2 3 4; do seq -f $i-%g 5000 | tee in$i | bitsieve bloom add f 2>/dev/null &\n"
          "  seq -f s$i-%g 5000 | tee in-s$i | bitsieve dedup --seen f &>/dev/null & done\n"
          "wait; bitsieve match -c f in*; ls -A | grep -v ^in"),
      prints("40000\nf\n"));
}

TEST_F(Bloom, MergeGivesTheFilterOfAllTheKeys) {
  EXPECT_EQ(run("build() { seq $2 $3 | bitsieve bloom build --capacity 3000 -o $1; }\n"
                "build a 1 1000; build b 1001 2000; build c 2001 3000; build all 1 3000\n"
                "bitsieve bloom merge -o a a b c; cmp a all; bitsieve bloom merge -o a a all; seq "
                "3000 | bitsieve match -c a"),
            prints("3000\n"));
}

TEST_F(Bloom, MergeKeepsTheLayersOfAGrownFilter) {
  EXPECT_EQ(run("seq 900 | bitsieve bloom build --capacity 99 -o a; seq 9 | bitsieve bloom build "
                "--capacity 99 -o b\n"
                "bitsieve bloom merge -o c b a; seq 900 | bitsieve match -c c"),
            prints("900\n"));
}

TEST_F(Bloom, MergeNamesWhatStandsInItsWay) {
  ASSERT_EQ(run("seq 1000 | bitsieve bloom build -o a"), prints(""));
  const auto merge_with = [&](const std::string& flags) {
    return run("seq 1001 2000 | bitsieve bloom build -o b " + flags +
               "; bitsieve bloom merge -o c a b");
  };
  EXPECT_TRUE(fails(merge_with("--type email"), {"key type", "text and email"}));
  EXPECT_TRUE(fails(merge_with("--capacity 5000"), {"size", "1000 and 5000"}));
  EXPECT_TRUE(fails(merge_with("--fpr 0.01"), {"rate", "0.0001 and 0.01"}));
  EXPECT_TRUE(fails(merge_with(""), {"exceed a capacity of 1000"}));
  EXPECT_EQ(run("ls -A"), prints("a\nb\n"));
}

TEST_F(Bloom, PlanAnswersBothWaysAndMatchesBuild) {
  EXPECT_THAT(run("bitsieve bloom plan --capacity 1e9 --fpr 1%").out,
              AllOf(HasSubstr("(1.33 GB)"), HasSubstr("(50 GB)")));
  EXPECT_THAT(run("bitsieve bloom plan --capacity 1e8 --memory 200MB --type email --json").out,
              AllOf(HasSubstr(R"("fpr":0.001)"), HasSubstr(R"("hash_table_bytes":1600000000)")));
  const std::string size =
      run("bitsieve bloom build --capacity 12345 -o f; stat --printf %s f").out;
  EXPECT_THAT(run("bitsieve bloom plan --capacity 12345 --json").out,
              HasSubstr("\"bytes\":" + size + ","));
}

TEST_F(Bloom, RefusesWhatCannotBeHad) {
  EXPECT_TRUE(fails(run("bitsieve bloom plan --capacity 1e9 --fpr 1e-15"),
                    {"lowest on offer is 1e-12"}, 2));
  EXPECT_TRUE(fails(run("bitsieve bloom build --capacity 1e13 -o f"), {"MiB of memory"}));
}

}  // namespace
}  // namespace bitsieve::test
