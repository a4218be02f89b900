// Phone numbers and IPv4 addresses.
#include <fmt/format.h>

#include "tests/support/shell.hpp"

namespace bitsieve::test {
namespace {

using namespace std::string_literals;

using Phones = ShellTest;

TEST_F(Phones, KeepTheirZerosAndPlus) {
  for (const std::string flags : {"", "--verify", "--device reference"}) {
    EXPECT_EQ(run("bitsieve sort --counts --type phone " + flags, "0123\n123\n+123\n01-23\n"),
              prints("123\t1\n0123\t2\n+123\t1\n"));
  }
  constexpr const char* edges =
      "0\n9\n00\n00000000000000000\n99999999999999999\n+0\n+99999999999999999\n";
  EXPECT_EQ(run("tac | bitsieve sort --type phone --verify", edges), prints(edges));
  EXPECT_EQ(run("bitsieve count --json --type phone", "+49\n007\n007\n"),
            prints(R"({"total":3,"distinct":2,"once":1,"repeated":1,"min":"007","max":"+49"})"
                   "\n"));
}

TEST_F(Phones, AreOneKeyHoweverTheyAreTyped) {
  for (const char* typed : {"+1 (555) 010-0199", "(+1) 555.010.0199", "\"+1 555 0100199\"",
                            "'+15550100199", "=\"+15550100199\"", "+1\u00a0555\u2011010\u20130199",
                            "\xe2\x80\xaa+1 555 010 0199\xe2\x80\xac", " +1[555]0100199\r"}) {
    EXPECT_EQ(run("bitsieve sort --type phone", typed + "\n"s), prints("+15550100199\n")) << typed;
  }
}

TEST_F(Phones, ThatAreDoubtfulAreErrorsEvenInTheFirstLine) {
  for (const auto& [line, cause] : {std::pair{"123456789012345678", "17 digits"},
                                    {"5550100.0", "decimal"},
                                    {"1.55501E+10", "lost"},
                                    {"555+0100", "not a phone"},
                                    {"555 0100 ext 12", "not a phone"},
                                    {"Tel 555 0100", "not a phone"},
                                    {"555-O100", "not a phone"},
                                    {"()", "not a phone"},
                                    {"N/A", "missing"},
                                    {"5550100,5550101", "--sep"}}) {
    EXPECT_TRUE(fails(run("bitsieve sort --type phone", line + "\n1\n"s), {":1:", line, cause}));
  }
  EXPECT_EQ(run("bitsieve sort --type phone", "Exported 2026-01-02 10:00\nPhone 1\n01\n").out,
            "01\n");
}

TEST_F(Phones, WorkInEveryCommand) {
  folder.write("blocked", "01-23\n+7\n");
  folder.write("calls", "123\n0 123\n(0)123\n7\n");
  EXPECT_EQ(run("bitsieve set minus --type phone calls blocked"), prints("7\n123\n"));
  EXPECT_EQ(run("bitsieve dedup --type phone calls"), prints("123\n0 123\n7\n"));
  EXPECT_EQ(run("bitsieve match --type phone blocked calls"), prints("0 123\n(0)123\n"));
  EXPECT_EQ(run("bitsieve bloom build --type phone calls -o f; bitsieve bloom add f <(echo 0-9)\n"
                "bitsieve match f blocked - && bitsieve dedup --seen f blocked",
                "9\n09\n"),
            prints("01-23\n09\n+7\n"));
}

TEST_F(Phones, NeverPassForIntegers) {
  EXPECT_TRUE(fails(run("bitsieve sort --type phone -o a.npy", "01\n"), {"as text"}, 2));
  EXPECT_TRUE(fails(run("bitsieve set or --type phone -o a.roaring64", "01\n"), {"as text"}, 2));
  EXPECT_TRUE(fails(run("echo 1 | bitsieve sort -o a.npy; bitsieve count --type phone a.npy"),
                    {"a.npy", "from text"}));
}

using Addresses = ShellTest;

TEST_F(Addresses, SortInAddressOrder) {
  EXPECT_EQ(run("bitsieve sort --type ipv4 --verify",
                "10.1.9.9\n255.255.255.255\n10.10.0.1\r\n 0.0.0.0\n10.1.2.3"),
            prints("0.0.0.0\n10.1.2.3\n10.1.9.9\n10.10.0.1\n255.255.255.255\n"));
}

TEST_F(Addresses, ThatAreDoubtfulAreErrorsEvenInTheFirstLine) {
  for (const auto& [line, cause] : {std::pair{"10.010.0.1", "octal"},
                                    {"1.2.3.256", "255"},
                                    {"1.2.3", "not an"},
                                    {"1.2.3.4.5", "not an"},
                                    {"1..2.3", "not an"},
                                    {"16909060", "not an"},
                                    {"10.0.0.0/8", "network"},
                                    {"1.2.3.4:80", "port"},
                                    {"fe80::1", "not an"},
                                    {"1.2.3.4 main router", "not an"}}) {
    EXPECT_TRUE(
        fails(run("bitsieve sort --type ipv4", line + "\n1.1.1.1\n"s), {":1:", line, cause}));
  }
  EXPECT_TRUE(fails(run("bitsieve sort --type ipv4", "1.1.1.1\n1.2\n3.4\n"), {":2:"}));
}

TEST_F(Addresses, AreStoredAsTheirNumbers) {
  EXPECT_EQ(run("echo 1.2.3.4 | bitsieve set or --type ipv4 -o a.roaring; bitsieve sort a.roaring\n"
                "bitsieve match --type ipv4 a.roaring",
                "1.2.3.5\n1.2.3.4\n"),
            prints("16909060\n1.2.3.4\n"));
  EXPECT_TRUE(fails(run("echo -1 | bitsieve sort -o b.npy; bitsieve sort --type ipv4 b.npy"),
                    {"b.npy", "no IPv4 address"}));
}

}  // namespace
}  // namespace bitsieve::test
