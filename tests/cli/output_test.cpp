// What -o and standard output promise.
#include <unistd.h>

#include "tests/support/shell.hpp"

namespace bitsieve::test {
namespace {

class OutputPromise : public ShellTest {
  void SetUp() override {
    folder.write("in", "2\n1\n");
    folder.write("out", "old content\n");
  }
};

TEST_F(OutputPromise, ReplacesItsOwnInput) {
  EXPECT_EQ(run("bitsieve sort in -o in; cat in; ls -A"), prints("1\n2\nin\nout\n"));
}

TEST_F(OutputPromise, BadInputLeavesTheOldFile) {
  EXPECT_TRUE(fails(run("bitsieve sort in - -o out", "3\nx\n"), {"standard input:2:"}));
  EXPECT_EQ(run("cat out; ls -A"), prints("old content\nin\nout\n"));
}

TEST_F(OutputPromise, AFailedWriteLeavesTheOldFile) {
  EXPECT_TRUE(
      fails(run("seq 9999 >in; ulimit -f 1; bitsieve sort in -o out"), {"cannot write out"}));
  EXPECT_EQ(run("cat out; ls -A"), prints("old content\nin\nout\n"));
}

TEST_F(OutputPromise, BeingKilledLeavesTheOldFileAndNoLitter) {
  EXPECT_EQ(run("mkfifo slow; bitsieve sort slow -o out & exec 3>slow; kill -9 $!; wait $! 2>&-\n"
                "cat out; ls -A"),
            prints("old content\nin\nout\nslow\n"));
}

TEST_F(OutputPromise, AFullDiskIsAnError) {
  for (const char* command : {"sort in >/dev/full", "sort in -o /dev/full", "count in >/dev/full",
                              "gen ints -n 9 >/dev/full", "--help >/dev/full"}) {
    EXPECT_TRUE(fails(run(std::string("bitsieve ") + command), {"No space left"})) << command;
  }
  EXPECT_TRUE(fails(run("bitsieve sort in >&-"), {"standard output"}));
}

TEST_F(OutputPromise, AReaderThatStopsEarlyGetsSilence) {
  EXPECT_EQ(run("seq 1000000 | bitsieve sort | head -1"), prints("1\n"));
  EXPECT_EQ(run("bitsieve gen ints -n 1e15 --max 0 | head -1"), prints("0\n"));
}

TEST_F(OutputPromise, KeepsTheModeOrFollowsTheUmask) {
  EXPECT_EQ(run("chmod 640 out; umask 077; bitsieve sort in -o out; bitsieve sort in -o new; stat "
                "-c %a out new"),
            prints("640\n600\n"));
}

TEST_F(OutputPromise, KeepsTheOwner) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can give a file away";
  EXPECT_EQ(run("chown 123:456 out; bitsieve sort in -o out; stat -c %u:%g out"),
            prints("123:456\n"));
}

TEST_F(OutputPromise, WritesThroughLinks) {
  EXPECT_EQ(
      run("mkdir d; ln -s ../out d/soft; bitsieve sort in -o d/soft; readlink d/soft; cat out"),
      prints("../out\n1\n2\n"));
  EXPECT_EQ(run("ln -s absent dangling; bitsieve sort in -o dangling; cat absent"),
            prints("1\n2\n"));
  EXPECT_EQ(run("ln out hard; echo 7 | bitsieve sort -o hard; cat out hard"), prints("7\n7\n"));
}

TEST_F(OutputPromise, WritesIntoPipesAndDescriptors) {
  EXPECT_EQ(run("mkfifo pipe; cat pipe & bitsieve sort in -o pipe; wait; test -p pipe"),
            prints("1\n2\n"));
  EXPECT_EQ(run("bitsieve sort in -o /dev/stdout >>out; cat out"), prints("old content\n1\n2\n"));
  EXPECT_EQ(run("bitsieve sort in -o /dev/null; test -c /dev/null"), prints(""));
}

TEST_F(OutputPromise, AnImpossiblePlaceIsRefusedBeforeAnyWork) {
  EXPECT_TRUE(fails(run("bitsieve sort -o no/out", "x\nx\n"), {"no/out", "No such file"}));
  EXPECT_TRUE(fails(run("bitsieve sort -o ."), {"Is a directory"}));
  EXPECT_TRUE(fails(run("ln -s loop loop; bitsieve sort -o loop"), {"symbolic links"}));
}

TEST_F(OutputPromise, HeedsPermissions) {
  // Without these capabilities root is bound by permissions like anyone else.
  const std::string user = geteuid() == 0 ? "setpriv --bounding-set=-dac_override,-fowner " : "";
  if (run(user + "true").status != 0) GTEST_SKIP() << "cannot drop root's privileges";
  EXPECT_TRUE(
      fails(run("chmod 444 out; " + user + "bitsieve sort in -o out"), {"Permission denied"}));
  EXPECT_EQ(
      run("chmod 644 out; chmod 555 .; " + user + "bitsieve sort in -o out; chmod 755 .; cat out"),
      prints("1\n2\n"));
}

}  // namespace
}  // namespace bitsieve::test
