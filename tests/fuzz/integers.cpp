// The vectorised parser of numbers gives up, or agrees with the plain one.
#include <vector>

#include "host/io/line_reader.hpp"
#include "host/io/simd/parse_integers.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/support/instruction_sets.hpp"

void bitsieve::test::fuzz(std::string_view bytes) {
  static const std::vector<i64> targets = instruction_sets();
  const ForcedInstructionSet forced(targets[take_choice(bytes, targets.size())]);
  const auto notation = static_cast<io::Notation>(take_choice(bytes, 4));
  // Blank lines can move the text across the edge of a window.
  const std::size_t blank = take_choice(bytes, 2) == 0 ? 0 : 4070;
  const std::string padded = std::string(io::chunk_padding + blank, '\n')
                                 .append(bytes)
                                 .append(io::chunk_padding + 1, '\n');
  const std::string_view text(padded.data() + io::chunk_padding, blank + bytes.size() + 1);

  std::vector<u64> keys(io::key_capacity(text.size()));
  std::vector<u64> expected(keys.size());
  const auto plain = io::parse_plainly(text, notation, expected.data());
  if (const auto quick = io::parse_quickly(text, notation, keys.data()))
    require(quick == plain && std::equal(keys.data(), keys.data() + quick->keys, expected.data()));
  if (!plain || plain->signs.conflict()) return;

  Buffer<char> scratch;
  const std::string_view printed = io::print_plainly({expected.data(), plain->keys}, {},
                                                     plain->signs.negative, scratch, notation);
  require(io::parse_plainly(printed, notation, keys.data()).value().keys == plain->keys &&
          std::equal(keys.data(), keys.data() + plain->keys, expected.data()));
}
