#include <fmt/format.h>

#include "tests/support/shell.hpp"

namespace bitsieve::test {
namespace {

using namespace std::string_literals;

class Roaring : public ShellTest {
 protected:
  Outcome read(const std::string& bytes, const std::string& ending = ".roaring") {
    folder.write("s" + ending, bytes);
    return run("bitsieve set or s" + ending);
  }
};

TEST_F(Roaring, ReadsOtherProgramsFilesAndWritesTheSameBytes) {
  if (outside_data().empty()) GTEST_SKIP() << "needs BITSIEVE_TEST_DATA";
  struct Known {
    std::string name;
    std::string hash;
    std::string flags = "--from roaring64";
  };
  const std::string files = outside_data() + "/roaring/";
  for (const auto& [name, hash, flags] :
       std::vector<Known>{{"bitmapwithoutruns", "954ec81cad85f75a", ""},
                          {"bitmapwithruns", "954ec81cad85f75a", ""},
                          {"bitmap64", "985b9fcc5f7e3996"},
                          {"portable_bitmap64", "0825eeccce903253"},
                          {"64mapempty", "e3b0c44298fc1c14"},
                          {"64map32bitvals", "7427877c40fb0361"},
                          {"64mapspreadvals", "c5302c394da4d651"},
                          {"64maphighvals", "9eb259c66af02d38"}}) {
    for (const char* command : {"sort", "set or"}) {
      EXPECT_EQ(run(fmt::format("bitsieve {} {} '{}{}.bin' | sha256sum | cut -c-16", command, flags,
                                files, name)),
                prints(hash + "\n"))
          << name;
    }
  }
  EXPECT_EQ(
      run(fmt::format(
          "cd '{}'; bitsieve sort bitmapwithoutruns.bin --to roaring | cmp - bitmapwithruns.bin &&"
          "bitsieve set or --from roaring64 bitmap64.bin --to roaring64 | cmp - bitmap64.bin &&"
          "echo 0 | bitsieve match --from roaring64 bitmap64.bin",
          files)),
      prints("0\n"));
}

TEST_F(Roaring, WritesTheBytesThatTheSpecificationGives) {
  EXPECT_EQ(run("bitsieve set or --to roaring").out, ":0\0\0\0\0\0\0"s);
  EXPECT_EQ(run("bitsieve set or --to roaring", "65543\n").out,
            ":0\0\0\1\0\0\0\1\0\0\0\x10\0\0\0\7\0"s);
  EXPECT_EQ(run("seq 2 6 | bitsieve set or --to roaring").out, ";0\0\0\1\0\0\4\0\1\0\2\0\4\0"s);
  EXPECT_EQ(run("bitsieve set or --to roaring64").out, std::string(8, '\0'));
}

TEST_F(Roaring, KeepsEveryKindOfContainer) {
  EXPECT_EQ(run("{ seq 3 70; seq 65530 196700; seq 300000 3 400000; seq 500000 99 600000; echo "
                "4294967295; } >narrow\n"
                "{ cat narrow; seq 4294967296 4294967400; echo 18446744073709551615; } >wide\n"
                "bitsieve sort narrow --to roaring | bitsieve sort | cmp - narrow &&"
                "bitsieve sort -u wide -o s.roaring64 && bitsieve set or s.roaring64 | cmp - wide"),
            prints(""));
}

TEST_F(Roaring, RefusesWhatItCannotHold) {
  for (const std::string command : {"sort", "sort -u", "set or"}) {
    EXPECT_TRUE(
        fails(run("bitsieve " + command + " -o s.roaring64", "-5\n1\n"), {"negative", "-5"}));
    EXPECT_TRUE(fails(run("bitsieve " + command + " -o s.roaring", "1\n4294967296\n"),
                      {"4294967296", "roaring64"}));
  }
  EXPECT_TRUE(fails(run("bitsieve sort -o s.roaring", "7\n7\n"), {"7 repeats", "-u"}));
  EXPECT_TRUE(fails(run("bitsieve gen ints -n 99 -o s.roaring"), {"out of order"}));
  EXPECT_TRUE(fails(run("bitsieve sort -ur -o s.roaring"), {"ascending"}, 2));
  EXPECT_EQ(run("ls"), prints(""));
}

TEST_F(Roaring, RefusesADamagedFile) {
  const std::string whole =
      run("{ seq 9; echo 70000; echo 70002; } | bitsieve sort --to roaring").out;
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_TRUE(fails(read(whole.substr(0, size)), {"cut short"})) << size;
  EXPECT_TRUE(fails(read(whole + "x"), {"other bytes"}));
  EXPECT_TRUE(fails(read(whole, ".roaring64"), {"--from roaring"}));
  EXPECT_TRUE(fails(read(":0\0\0\1\0\0\0\0\0\1\0\x10\0\0\0\7\0\7\0"s), {"out of order"}));
  EXPECT_TRUE(fails(read(":0\0\0\1\0\0\0\0\0\0\0\x11\0\0\0\7\0"s), {"offset"}));
  EXPECT_TRUE(fails(read(";0\0\0\1\0\0\4\0\1\0\2\0\5\0"s), {"has 6 values"}));
  EXPECT_TRUE(fails(read(";0\0\0\1\0\0\4\0\1\0\xfe\xff\4\0"s), {"runs are impossible"}));
}

#ifndef __SANITIZE_ADDRESS__  // reserves terabytes
TEST_F(Roaring, AHugeClaimOrRangeTakesLittleMemory) {
  constexpr const char* capped = "ulimit -d 40000 -t 2; bitsieve set or --threads 1 -c --from ";
  EXPECT_TRUE(fails(run(capped + "roaring"s, ":0\0\0\xff\xff\xff\xff"s), {"impossible"}));
  EXPECT_TRUE(fails(run(capped + "roaring"s, ";0\xff\xff"s), {"cut short"}));
  EXPECT_TRUE(fails(run(capped + "roaring64"s, "\xff\xff\xff\xff\0\0\0\0"s), {"cut short"}));

  constexpr unsigned containers = 1 << 16;
  std::string all = ";0\xff\xff" + std::string(containers / 8, '\xff');
  const auto put = [&](unsigned word) { all.append(reinterpret_cast<const char*>(&word), 4); };
  for (unsigned i = 0; i < containers; ++i) put(0xffff0000 | i);
  for (unsigned i = 0, start = all.size() + 4UL * containers; i < containers; ++i)
    put(start + 6 * i);
  for (unsigned i = 0; i < containers; ++i) all += "\1\0\0\0\xff\xff"s;
  EXPECT_EQ(run(capped + "roaring"s, all), prints("4294967296\n"));
}
#endif

TEST_F(Roaring, IsNotMistakenForText) {
  EXPECT_EQ(run("bitsieve sort --sep ';'", ";0;5\n"), prints("0\n5\n"));
}

}  // namespace
}  // namespace bitsieve::test
