#pragma once

#include <optional>
#include <string_view>

#include "host/io/integer_text.hpp"

namespace bitsieve::io {

/// The room that parsing needs for the keys of `bytes` of text.
constexpr std::size_t key_capacity(std::size_t bytes) {
  return bytes / 2 + 64;
}

/// As `parse_plainly`, for the text of a Chunk in the form that programs write: digits with an
/// optional indent and sign, or dotted quads; blank lines, and any line ends. Returns nothing for
/// all else.
std::optional<ParsedText> parse_quickly(std::string_view text, Notation notation, u64* keys);

}  // namespace bitsieve::io
