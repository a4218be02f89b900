#include "host/io/simd/split_lines.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/io/simd/split_lines.cpp"
#include <hwy/foreach_target.h>

#include "kernels/support/bit_positions-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::io::HWY_NAMESPACE {
namespace {

using namespace bitsieve::HWY_NAMESPACE;

HWY_INLINE u64 find_newlines(const char* sixty_four_bytes) {
  const hn::CappedTag<u8, 64> d;
  u64 found = 0;
  for (std::size_t at = 0; at < 64; at += hn::Lanes(d)) {
    const auto bytes = hn::LoadU(d, reinterpret_cast<const u8*>(sixty_four_bytes) + at);
    u64 bits = 0;
    hn::StoreMaskBits(d, hn::Eq(bytes, hn::Set(d, '\n')), reinterpret_cast<u8*>(&bits));
    found |= bits << at;
  }
  return found;
}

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
    for (std::size_t i = 0; i < words; ++i) newlines[i] = find_newlines(text.data() + at + 64 * i);
    newlines[words - 1] &= ~u64{0} >> (64 * words - bytes);  // not the padding

    const std::size_t count = bit_positions({newlines.data(), words}, positions.data());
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
