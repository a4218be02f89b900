#pragma once

#include <string_view>
#include <vector>

namespace bitsieve::io {

/// Replaces `lines` by the lines of a Chunk's text that are not empty, without their "\n" or
/// "\r\n". Returns how many lines there are in all.
std::size_t split_lines(std::string_view text, std::vector<std::string_view>& lines);

}  // namespace bitsieve::io
