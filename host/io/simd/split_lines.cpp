#include "host/io/simd/split_lines.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/io/simd/split_lines.cpp"
#include <hwy/foreach_target.h>

#include "host/io/simd/find_bytes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::io::HWY_NAMESPACE {
namespace {

std::size_t split(std::string_view text, std::vector<std::string_view>& lines) {
  constexpr std::size_t window_words = 128;
  std::array<u64, window_words> newlines;
  std::array<u16, window_words * 64 + bit_positions_slack> positions;
  std::size_t all = 0;
  std::size_t kept = 0;
  const char* start = text.data();
  for (std::size_t at = 0; at < text.size(); at += window_words * 64) {
    const std::size_t bytes = std::min(window_words * 64, text.size() - at);
    const std::size_t words = core::divide_up(bytes, 64);
    for (std::size_t i = 0; i < words; ++i)
      newlines[i] = find_bytes(text.data() + at + 64 * i, '\n');
    newlines[words - 1] &= ~u64{0} >> (64 * words - bytes);  // not the padding

    const std::span<const u64> marks(newlines.data(), words);
    const bool are_long = all * 28 < at;  // as the lines so far are
    const std::size_t count = are_long ? few_bit_positions(marks, positions.data())
                                       : bit_positions(marks, positions.data());
    if (lines.size() < kept + count) lines.resize(kept + count);
    for (std::size_t i = 0; i < count; ++i) {
      const char* newline = text.data() + at + positions[i];
      const char* end = newline - (newline[-1] == '\r');
      lines[kept] = {start, end};
      kept += end != start;
      start = newline + 1;
    }
    all += count;
  }
  lines.resize(kept);
  return all;
}

}  // namespace
}  // namespace bitsieve::io::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bitsieve::io {

HWY_EXPORT(split);

std::size_t split_lines(std::string_view text, std::vector<std::string_view>& lines) {
  return HWY_DYNAMIC_DISPATCH(split)(text, lines);
}

}  // namespace bitsieve::io
#endif
