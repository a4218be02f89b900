#include "host/io/line_reader.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "tests/support/scratch_folder.hpp"

namespace bitsieve::io {
namespace {

/// The lengths of the lines, or -1 for one that is too long.
std::vector<long> line_lengths(const std::string& content) {
  const test::ScratchFolder folder;
  Source source(folder.write("lines", content));
  LineReader reader(source);
  std::vector<long> lengths;
  for (Chunk chunk; reader.read(chunk);) {
    EXPECT_TRUE(chunk.text.empty() || chunk.text.ends_with('\n'));
    if (chunk.overlong) lengths.push_back(-1);
    while (!chunk.overlong && !chunk.text.empty())
      lengths.push_back(std::ssize(take_line(chunk.text)));
  }
  return lengths;
}

TEST(LineReader, CountsEachLineEndOnceAtAChunksEdge) {
  constexpr long chunk = 256 << 10;
  for (long length = chunk - 6; length <= chunk + 1; ++length) {
    for (const std::string end : {"\n", "\r\n", "\r"}) {
      std::string content = "a" + end;
      content.append(length, 'b').append(end).append(end).append("cc");
      EXPECT_EQ(line_lengths(content), (std::vector<long>{1, length, 0, 2}));
    }
  }
}

TEST(LineReader, TakesLinesUpToItsLimit) {
  const std::string longest(max_line_bytes, 'x');
  EXPECT_EQ(line_lengths("a\n" + longest + "\r\nb"), (std::vector<long>{1, max_line_bytes, 1}));
  EXPECT_EQ(line_lengths("a\n" + longest + "x\nb"), (std::vector<long>{1, -1}));
}

}  // namespace
}  // namespace bitsieve::io
