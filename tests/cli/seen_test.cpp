// dedup --seen, the crawler's pipe.
#include "tests/support/shell.hpp"

namespace bitsieve::test {
namespace {

class Seen : public ShellTest {
 protected:
  /// Starts the command between two pipes, written to through 3 and read through 4, as $pid.
  Outcome converse(const std::string& flags, const std::string& script) {
    return run("rm -f f to from; mkfifo to from; bitsieve dedup --seen f " + flags +
               " <to >from & pid=$!\n"
               "exec 3>to 4<from; answer() { read -r -t 20 line <&4; echo $line; }\n" +
               script);
  }
};

TEST_F(Seen, RemembersFromRunToRun) {
  EXPECT_EQ(run("bitsieve dedup --seen f; bitsieve bloom info f | grep keys"),
            prints("keys         0\n"));
  EXPECT_EQ(run("bitsieve dedup --seen f", "a\nb\n"), prints("a\nb\n"));
  EXPECT_EQ(run("bitsieve dedup --seen f -o out; cat out; ls -A", "b\nc\n"), prints("c\nf\nout\n"));
  EXPECT_EQ(run("bitsieve match f", "a\nc\nd\n"), prints("a\nc\n"));
}

TEST_F(Seen, GrowsAndLosesAboutItsRate) {
  const int passed = std::stoi(
      run("bitsieve gen urls -n 1e4 | bitsieve dedup --seen f --capacity 100 --fpr 1% | wc -l")
          .out);
  EXPECT_GE(passed, 9890);
  EXPECT_EQ(run("bitsieve gen urls -n 1e4 | bitsieve dedup --seen f"), prints(""));
}

TEST_F(Seen, TreatsADomainAsAKeyOfItsOwn) {
  EXPECT_EQ(run("bitsieve dedup --seen f --type email", "x.org\nA@x.org\nX.org\na@x.org\n"),
            prints("x.org\nA@x.org\n"));
}

TEST_F(Seen, AnswersEachLineOfASlowPipeAndSavesOnASignal) {
  for (const auto& [signal, status] : {std::pair{"INT", "130"}, {"TERM", "143"}}) {
    for (const char* threads : {"--threads 1", "--threads 4"}) {
      EXPECT_EQ(
          converse(
              threads,
              std::string("echo a >&3; answer; printf 'a\\nb\\nhalf' >&3; answer\n") + "kill -" +
                  signal +
                  " $pid; wait $pid 2>&-; echo $?; printf 'a\\nb\\nhalf\\n' | bitsieve match f"),
          prints(std::string("a\nb\n") + status + "\na\nb\n"));
    }
  }
}

TEST_F(Seen, SavesAtIntervalsWhileItsInputIsSilent) {
  EXPECT_EQ(converse("--save-every 0.1",
                     "echo a >&3; answer\n"
                     "for i in {1..400}; do [[ $(echo a | bitsieve match f 2>&-) ]] && break; "
                     "sleep 0.05; done\n"
                     "kill -9 $pid; wait $pid 2>&-; echo a | bitsieve match f"),
            prints("a\na\n"));
}

TEST_F(Seen, StopsAndSavesWhileItsReaderDawdles) {
  EXPECT_EQ(
      run("seq 900000 >in; mkfifo from; bitsieve dedup --seen f --fpr 1e-9 in >from & pid=$!\n"
          "exec 4<from; read -r first <&4; kill $pid; (echo $first; sleep 0.3; cat <&4) >got; wait "
          "$pid 2>&-\n"
          "bitsieve match f in | cmp - got && ! cmp -s in got"),
      prints(""));
}

TEST_F(Seen, RemembersNothingThatAClosedPipeSwallowed) {
  ASSERT_EQ(run("echo old | bitsieve dedup --seen f"), prints("old\n"));
  for (const std::string count : {"900000", "9000"}) {
    EXPECT_EQ(
        run("seq " + count +
            " >in; bitsieve dedup --seen f --save-every 0 in | { read -r line; echo $line; }\n"
            "echo old | bitsieve match f - in"),
        prints("1\nold\n"));
  }
}

TEST_F(Seen, RemembersWhatAReaderTookBeforeItLeft) {
  EXPECT_EQ(converse("",
                     "echo a >&3; answer; exec 4<&-; echo b >&3; wait $pid; printf 'a\\nb\\n' | "
                     "bitsieve match f"),
            prints("a\na\n"));
}

TEST_F(Seen, RefusesToWriteItsLinesIntoItsFilter) {
  EXPECT_TRUE(fails(run("bitsieve dedup --seen f -o ./f", "a\n"), {"cannot be the filter"}, 2));
}

TEST_F(Seen, RemembersNothingThatAFullDiskRefused) {
  ASSERT_EQ(run("echo old | bitsieve dedup --seen f --capacity 10"), prints("old\n"));
  EXPECT_TRUE(fails(run("bitsieve dedup --seen f >/dev/full", "a\n"), {"No space left"}));
  EXPECT_TRUE(fails(run("seq 9999 >in; ulimit -f 30; bitsieve dedup --seen f in -o out"),
                    {"cannot write out"}));
  EXPECT_EQ(run("bitsieve match f - in", "a\nold\n"), prints("old\n"));
}

TEST_F(Seen, RemembersWhatWasDeliveredBeforeBadInput) {
  folder.write("good", "1\n2\n");
  folder.write("bad", "3\nx\n");
  EXPECT_EQ(run("bitsieve dedup --seen f --type int good bad -o out 2>&-; ls"),
            prints("bad\ngood\n"));
  EXPECT_EQ(
      run("bitsieve dedup --seen f --type int good bad 2>&-; echo $?; seq 3 | bitsieve match f"),
      prints("1\n2\n3\n1\n1\n2\n3\n"));
}

}  // namespace
}  // namespace bitsieve::test
