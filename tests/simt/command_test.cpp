// The whole command line on the emulated GPU.
#include <gmock/gmock.h>

#include "tests/support/shell.hpp"

namespace bitsieve::test {
namespace {

using EmulatedCommand = ShellTest;

TEST_F(EmulatedCommand, SortsAndCountsAsTheCpuDoes) {
  ASSERT_EQ(run("bitsieve gen ints -n 3e4 --min -5e4 --max 5e4 -o keys"), prints(""));
  for (const std::string command : {"sort", "sort -ur", "sort --counts", "count"}) {
    EXPECT_EQ(run("bitsieve_emulated " + command + " keys --device cuda --verify"),
              run("bitsieve " + command + " keys"));
  }
  EXPECT_THAT(run("bitsieve_emulated count keys --device cuda --stats").err,
              testing::HasSubstr("cuda (Emulated GPU"));
}

}  // namespace
}  // namespace bitsieve::test
