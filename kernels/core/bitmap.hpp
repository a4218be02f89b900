// What a bitmap records about a value. The `seen` plane has one bit a value. A second plane,
// `again`, makes two bits a value: never, once or more.
#pragma once

#include "bitsieve/types.hpp"
#include "kernels/core/portable.hpp"

namespace bitsieve::core {

template <class Word>
inline constexpr u32 word_bits = 8 * sizeof(Word);

template <class Word, class Offset>
BITSIEVE_HOST_DEVICE constexpr Offset word_of(Offset offset) {
  return offset / word_bits<Word>;
}

template <class Word, class Offset>
BITSIEVE_HOST_DEVICE constexpr Word bit_of(Offset offset) {
  return Word{1} << (offset % word_bits<Word>);
}

/// How much must be remembered about each value.
enum class Depth { seen, seen_again, count };

BITSIEVE_HOST_DEVICE constexpr Depth depth_for(Selection selection) {
  switch (selection) {
    case Selection::distinct: return Depth::seen;
    case Selection::once:
    case Selection::repeated: return Depth::seen_again;
    default: return Depth::count;
  }
}

/// The values that a selection keeps, from matching words (or single bits) of the two planes.
template <class Word>
BITSIEVE_HOST_DEVICE constexpr Word selected(Selection selection, Word seen, Word again) {
  switch (selection) {
    case Selection::once: return seen & ~again;
    case Selection::repeated: return again;
    default: return seen;
  }
}

BITSIEVE_HOST_DEVICE constexpr bool selects_count(Selection selection, u64 count) {
  return selected<u32>(selection, count > 0, count > 1) != 0;
}

/// In sorted keys, a value is represented by the first of its copies.
BITSIEVE_HOST_DEVICE constexpr bool selects_sorted(Selection selection, bool equals_previous,
                                                   bool equals_next) {
  const u32 leads = !equals_previous;
  return selected<u32>(selection, leads, leads & static_cast<u32>(equals_next)) != 0;
}

}  // namespace bitsieve::core
