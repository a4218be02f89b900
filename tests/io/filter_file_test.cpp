#include "host/io/filter_file.hpp"

#include <gmock/gmock.h>

#include "bitsieve/lines.hpp"
#include "tests/support/shell.hpp"

namespace bitsieve::test {
namespace {

/// Written by the first release of format 1, from these lines. It must open in every later release.
const std::string golden_path = BITSIEVE_TESTS_FOLDER "/io/format-1.bloom";
const std::string golden_lines =
    "a@b.c\nalice@example.com\nbad.example\nsomeone.with.a.long.name@mail.example.org\nZoë@Example."
    "net\nx\n";

class FilterFile : public ShellTest {
 protected:
  void SetUp() override { ASSERT_EQ(run("cp '" + golden_path + "' golden"), prints("")); }

  void expect_refused(const std::string& bytes) {
    const MatchJob job{.list = folder.write("damaged", bytes), .input = {{"/dev/null"}}};
    EXPECT_THROW(match_files(job), Error);
    EXPECT_THROW(BloomFilter::load(job.list), Error);
  }
};

TEST_F(FilterFile, TheGoldenFileOpensAndIsStillWhatWeWrite) {
  EXPECT_EQ(run("bitsieve match golden", golden_lines + "stranger@example.com\nu@m.bad.example\n"),
            prints(golden_lines + "u@m.bad.example\n"));
  EXPECT_EQ(
      run("bitsieve bloom build --type email --capacity 40 -o new && cmp new golden", golden_lines),
      prints(""));
}

TEST_F(FilterFile, EveryCutIsAnError) {
  const std::string whole = folder.read("golden");
  for (std::size_t size = 0; size < whole.size(); ++size) expect_refused(whole.substr(0, size));
  expect_refused(whole + "\n");
}

TEST_F(FilterFile, EveryFlippedBitIsAnError) {
  const std::string whole = folder.read("golden");
  for (std::size_t bit = 0; bit < 8 * whole.size(); ++bit) {
    std::string damaged = whole;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
    expect_refused(damaged);
    if (bit / 8 < io::filter_magic.size()) expect_refused(damaged.substr(0, 40));
  }
}

TEST_F(FilterFile, AWipedStartIsAnError) {
  const std::string whole = folder.read("golden");
  expect_refused(std::string(whole.size(), '\0'));
  expect_refused(std::string(32, 'x') + whole.substr(32));
  expect_refused(whole.substr(32));
}

}  // namespace
}  // namespace bitsieve::test
