#include <fmt/format.h>

#include "tests/support/shell.hpp"

namespace bitsieve::test {
namespace {

using SetCommand = ShellTest;

TEST_F(SetCommand, CombinesManyFilesOfMixedFormats) {
  ASSERT_EQ(
      run("printf '%s\\n' 7 -1 3 5 1 3 >a; printf '%s\\n' 2 3 6 7 | bitsieve sort -o b.roaring\n"
          "printf '%s\\n' 4 5 6 7 | bitsieve sort --to u32 | bitsieve sort --from u32 -o c.npy"),
      prints(""));
  for (const std::string flags : {"", "--verify --threads 3", "--device reference"}) {
    EXPECT_EQ(run("bitsieve set and a b.roaring c.npy " + flags), prints("7\n"));
    EXPECT_EQ(run("bitsieve set or a b.roaring c.npy --count " + flags), prints("8\n"));
    EXPECT_EQ(run("bitsieve set xor a b.roaring - <c.npy " + flags), prints("-1\n1\n2\n4\n7\n"));
    EXPECT_EQ(run("bitsieve set minus a b.roaring c.npy " + flags), prints("-1\n1\n"));
  }
  EXPECT_EQ(run("bitsieve set and a /dev/null -c"), prints("0\n"));
}

TEST_F(SetCommand, AgreesWithCommOnFilesOfEverySize) {
  EXPECT_EQ(
      run("export LC_ALL=C; i=0\n"
          "for n in 2e5 10 3e4 500 900 2e5; do bitsieve gen ints -n $n --max 3e6 --seed $((++i)) "
          "-o $i; done\n"
          "comm -12 <(sort -u 1) <(sort -u 6) | sort -n | cmp - <(bitsieve set and 1 6) &&"
          "comm -23 <(sort -u 1) <(sort -u [2-6]) | sort -n | cmp - <(bitsieve set minus [1-6]) &&"
          "for f in [1-6]; do sort -u $f; done | sort -n | uniq -c | awk '$1 % 2 { print $2 }' |"
          "cmp - <(bitsieve set xor [1-6])"),
      prints(""));
}

TEST_F(SetCommand, KeepsSignedAndUnsignedApart) {
  folder.write("a", "-1\n5\n");
  folder.write("b", "18446744073709551615\n5\n");
  EXPECT_EQ(run("bitsieve set and a b"), prints("5\n"));
  EXPECT_EQ(run("bitsieve set minus b a"), prints("18446744073709551615\n"));
  EXPECT_TRUE(fails(run("bitsieve set or a b"), {"negative", "the result has both"}));
}

TEST_F(SetCommand, AddsToAndDeletesFromASetFile) {
  EXPECT_EQ(run("seq 5 | bitsieve set or --to roaring -o s; echo 9 | bitsieve set or s - -o s\n"
                "echo 2 | bitsieve set minus s - -o s; bitsieve sort --from roaring s -o "
                "/dev/null; seq 0 9 | bitsieve match s"),
            prints("1\n3\n4\n5\n9\n"));
}

TEST_F(SetCommand, LosesNoneOfSeveralChangesAtOnce) {
  EXPECT_EQ(run("bitsieve set or /dev/null -o s.roaring\n"
                "for i in {1..8}; do bitsieve set or s.roaring <(sleep 0.02; echo $i) -o s.roaring "
                "2>/dev/null & done\n"
                "wait; bitsieve set or -c s.roaring"),
            prints("8\n"));
}

TEST_F(SetCommand, RefusesWrongUsage) {
  EXPECT_TRUE(fails(run("bitsieve set and /dev/null"), {"two or more"}, 2));
  EXPECT_TRUE(fails(run("bitsieve set and - -"), {"standard input"}, 2));
  EXPECT_TRUE(fails(run("bitsieve set or --type text"), {"dedup and match"}, 2));
  EXPECT_TRUE(fails(run("bitsieve set or --count -o n.npy"), {"as text"}, 2));
}

TEST_F(SetCommand, UnitesRealIdSets) {
  if (outside_data().empty()) GTEST_SKIP() << "needs BITSIEVE_TEST_DATA";
  EXPECT_EQ(run(fmt::format("bitsieve set or --sep , --verify '{}'/idsets/wikileaks-noquotes/* | "
                            "sha256sum | cut -c-16",
                            outside_data())),
            prints("2dd194c2b06223f4\n"));
}

}  // namespace
}  // namespace bitsieve::test
