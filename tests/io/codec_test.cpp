#include "host/io/codec.hpp"

#include <gtest/gtest.h>

#include "bitsieve/types.hpp"
#include "host/io/source.hpp"
#include "tests/support/shell.hpp"

namespace bitsieve::io {
namespace {

class Compressed : public test::ShellTest, public testing::WithParamInterface<const char*> {
 protected:
  [[nodiscard]] std::string name() const { return std::string("data") + GetParam(); }

  /// By another program, and for gzip with a name in the header.
  std::string compress(const std::string& numbers) {
    return run("seq " + numbers + " >numbers; " + (name().ends_with("gz") ? "gzip" : "zstd") +
               " -c numbers")
        .out;
  }

  std::optional<std::string> read(const std::string& bytes) {
    try {
      Source source(folder.write(name(), bytes));
      return std::string(source.peek(1 << 20));
    } catch (const Error&) {
      return std::nullopt;
    }
  }
};

TEST_P(Compressed, DecodesSeveralPartsHoweverTheyArrive) {
  const std::string bytes = compress("1 300") + compress("1 0") + compress("301 400");
  const std::string expected = run("seq 400").out;
  for (std::size_t step = 1; step < 40; ++step) {
    const auto decoder = compression_of(name())->make_decoder();
    std::string text(2 * expected.size(), '\0');
    std::span<char> room = text;
    for (std::size_t at = 0; at < bytes.size(); at += step) {
      for (std::string_view in = std::string_view(bytes).substr(at, step); !in.empty();)
        ASSERT_EQ(decoder->convert(in, room, false), "") << step;
    }
    EXPECT_TRUE(decoder->is_whole());
    EXPECT_EQ(text.substr(0, text.size() - room.size()), expected) << step;
  }
}

TEST(Gzip, KeepsToItsInputWhenTheDataIsBad) {
  const std::string bytes =
      std::string("\x1f\x8b\x08\0\0\0\0\0\0\0", 10) + "2\n\"3\";;\nid-\x06;x\n1;2";
  std::string_view in = bytes;
  std::string text(1 << 16, '\0');
  std::span<char> room = text;
  EXPECT_NE(compression_of("a.gz")->make_decoder()->convert(in, room, false), "");
  EXPECT_LE(in.size(), bytes.size());
}

TEST_P(Compressed, NoCutOrFlippedBitGivesOtherText) {
  const std::string bytes = compress("1 60");
  const std::string expected = run("seq 60").out;
  ASSERT_EQ(read(bytes), expected);
  EXPECT_EQ(read(bytes + "more"), std::nullopt);
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_EQ(read(bytes.substr(0, size)), std::nullopt) << size;
  for (std::size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    std::string flipped = bytes;
    flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ 1 << bit % 8);
    EXPECT_EQ(read(flipped).value_or(expected), expected) << bit;
  }
}

INSTANTIATE_TEST_SUITE_P(Kinds, Compressed, testing::Values(".gz", ".zst"),
                         [](const auto& ending) { return std::string(ending.param + 1); });

}  // namespace
}  // namespace bitsieve::io
