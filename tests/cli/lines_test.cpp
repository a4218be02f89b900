// dedup and match.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/shell.hpp"

namespace bitsieve::test {
namespace {

using namespace std::string_literals;

using Dedup = ShellTest;

TEST_F(Dedup, KeepsFirstCopiesInOrderOnEveryDevice) {
  for (const std::string flags :
       {"", "--threads 1", "--threads 5 --verify", "--device reference"}) {
    EXPECT_EQ(run("bitsieve dedup " + flags, "a\nb\na\nc\n"), prints("a\nb\nc\n"));
    EXPECT_EQ(run("rm -f seen; bitsieve dedup --seen seen " + flags, "a\nb\na\nc\n"),
              prints("a\nb\nc\n"));
  }
}

TEST_F(Dedup, TakesTextAsBytes) {
  EXPECT_EQ(run("bitsieve dedup", "q\xe9\nq\xe8\nq\0r\nq\xe9\n"s), prints("q\xe9\nq\xe8\nq\0r\n"s));
  EXPECT_EQ(run("bitsieve dedup", "a\nA\n a\na\rb\n"), prints("a\nA\n a\na\rb\n"));
}

TEST_F(Dedup, UntidyFilesGiveTheCleanResult) {
  for (const char* text : {"a\r\nb\na\nb", "\na\n\r\nb\n\n", "a\rb\ra\r",
                           "\xef\xbb\xbf"
                           "a\nb\na\n"}) {
    folder.write("in", text);
    EXPECT_EQ(run("bitsieve dedup in in"), prints("a\nb\n")) << text;
  }
}

TEST_F(Dedup, AgreesWithAwkOnManyChunksAndLongLines) {
  EXPECT_EQ(run("bitsieve gen urls -n 6e4 --duplicates 0.4 -o in; printf '%0300d\\n%0900000d\\n' 1 "
                "2 1 2 >>in\n"
                "awk '!seen[$0]++' in >expected; wc -l <expected\n"
                "cat in | bitsieve dedup --threads 4 | cmp - expected && bitsieve dedup in -o in "
                "&& cmp in expected"),
            prints("36002\n"));
}

TEST_F(Dedup, ComparesKeysAndPrintsLines) {
  EXPECT_EQ(
      run("bitsieve dedup --type email", " Ann@X.org\nann@x.org.\n \nJÜRGEN@x.de\njürgen@X.de\n"),
      prints(" Ann@X.org\nJÜRGEN@x.de\n"));
  EXPECT_EQ(run("bitsieve dedup --type int", "007\n7\n-1\n18446744073709551615\n"),
            prints("007\n-1\n18446744073709551615\n"));
  EXPECT_TRUE(
      fails(run("bitsieve dedup --type int -o out", "1\n\nx\n"), {"standard input:3:", "\"x\""}));
}

TEST_F(Dedup, RefusesWhatIsNotLines) {
  EXPECT_TRUE(fails(run("bitsieve dedup", "PK\x03\x04\x14\0\n"s), {"Excel"}));
  EXPECT_TRUE(fails(run("seq 9 | bitsieve sort --to roaring | bitsieve dedup"), {"Roaring"}));
  EXPECT_TRUE(fails(run("bitsieve dedup /dev/zero"), {"/dev/zero:1:", "16 MiB"}));
}

/// Each test runs with a plain list, and with a filter of that list.
class Match : public ShellTest, public testing::WithParamInterface<bool> {
 protected:
  Outcome match(std::string_view list, const std::string& type, const std::string& flags,
                std::string_view lines) {
    folder.write("list.txt", list);
    return run(
        GetParam()
            ? fmt::format("bitsieve bloom build list.txt -o f --type {} && bitsieve match f {}",
                          type, flags)
            : fmt::format("bitsieve match list.txt --type {} {}", type, flags),
        lines);
  }
};

TEST_P(Match, PrintsInvertsAndCounts) {
  constexpr std::string_view lines = "c\nb\n\nab\na\nb";
  EXPECT_EQ(match("a\nb\n", "text", "--verify", lines), prints("b\na\nb\n"));
  EXPECT_EQ(match("a\nb\n", "text", "-v", lines), prints("c\nab\n"));
  EXPECT_EQ(match("a\nb\n", "text", "-c", lines), prints("3\n"));
  EXPECT_EQ(match("a\nb\n", "text", "-vc --except <(echo b)", lines), prints("4\n"));
  EXPECT_EQ(match("", "text", "", lines), prints(""));
}

TEST_P(Match, IgnoresLineEnds) {
  EXPECT_EQ(match("bad.example\r\n", "text", "", "bad.example\n"), prints("bad.example\n"));
}

TEST_P(Match, IgnoresQuotesAroundAnAddress) {
  EXPECT_EQ(match("\"Mail\"\r\n\"a@x.com\"\r\n", "email", "", "a@x.com\n"), prints("a@x.com\n"));
}

TEST_P(Match, CoversSubdomainsAndRescuesExceptions) {
  folder.write("allowed", "ok@bad.example\ngood.bad.example\n");
  EXPECT_EQ(
      match(
          "BAD.example\n@spam.test\none@mixed.example\n", "email", "--except allowed",
          "no@m.bad.EXAMPLE\nOk@Bad.Example\nu@notbad.example\nu@a.good.bad.example\nu@spam.test\n"
          "ONE@mixed.example\ntwo@mixed.example\nsub.bad.example\nbad.example@other.test\n"),
      prints("no@m.bad.EXAMPLE\nu@spam.test\nONE@mixed.example\nsub.bad.example\n"));
}

TEST_P(Match, ComparesIntegersByValue) {
  EXPECT_EQ(match("5\n-1\n", "int", "", "5\n6\n -1\n18446744073709551615\n"), prints("5\n -1\n"));
}

TEST_P(Match, BlocksRealDisposableDomains) {
  if (outside_data().empty()) GTEST_SKIP() << "needs BITSIEVE_TEST_DATA";
  ASSERT_EQ(run(fmt::format("for list in block allow; do sed 's/^/User@MX./' "
                            "'{}'/domains/${{list}}list.txt >$list; done",
                            outside_data())),
            prints(""));
  const std::string domains =
      run(fmt::format("cat '{}/domains/blocklist.txt'", outside_data())).out;
  EXPECT_EQ(match(domains, "email", "-c block", ""), prints("8335\n"));
  EXPECT_EQ(match(domains, "email", "-c allow", ""), prints("0\n"));
}

INSTANTIATE_TEST_SUITE_P(Lists, Match, testing::Bool(),
                         [](const auto& filter) { return filter.param ? "filter" : "plain"; });

using MatchList = ShellTest;

TEST_F(MatchList, ANpyFileImpliesIntegers) {
  EXPECT_EQ(
      run("printf '%s\\n' -7 9 | bitsieve sort -o ids.npy; bitsieve match ids.npy", "9\n7\n-7\n"),
      prints("9\n-7\n"));
  EXPECT_EQ(run("bitsieve bloom build ids.npy -o f; bitsieve match f", "9\n7\n-7\n"),
            prints("9\n-7\n"));
  EXPECT_TRUE(fails(run("bitsieve match f --type email"), {"f holds int keys", "email"}));
}

TEST_F(MatchList, ABinaryOneIsNotTakenForText) {
  EXPECT_TRUE(fails(run("echo 1 | bitsieve sort --to roaring64 -o ids; bitsieve match ids", "1\n"),
                    {"--from"}));
  EXPECT_EQ(run("bitsieve match --from roaring64 ids", "1\n"), prints("1\n"));
}

TEST_F(MatchList, AnEmptyOneMustBeKnownAsAList) {
  EXPECT_TRUE(fails(run(": >blocked.bloom; bitsieve match -v blocked.bloom", "a\n"),
                    {"blocked.bloom is empty"}));
  EXPECT_TRUE(fails(run("bitsieve match -v <(cat blocked.bloom)", "a\n"), {"is empty"}));
  EXPECT_EQ(run("bitsieve match -v /dev/null", "a\n"), prints("a\n"));
  EXPECT_EQ(run("echo bitsieve >list; bitsieve match list list"), prints("bitsieve\n"));
}

TEST_F(MatchList, AFilterOfDomainsKeepsItsRateForAddresses) {
  const Outcome outcome =
      run("seq -f 'bad%g.example' 5000 | bitsieve bloom build --type email --fpr 0.01 -o f\n"
          "seq 200000 | sed 's/.*/u@a.b.c.host&.example/' | bitsieve match -c f");
  EXPECT_LE(std::stoi(outcome.out), 2200);
}

}  // namespace
}  // namespace bitsieve::test
