// Sixty-four bytes at a time, as bit masks. A running parity of the quotes tells which bytes lie
// inside them (Langdale and Lemire, 2019).
#include "host/io/simd/index_fields.hpp"

#include <algorithm>
#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/io/simd/index_fields.cpp"
#include <hwy/foreach_target.h>

#include "host/io/simd/find_bytes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::io::HWY_NAMESPACE {
namespace {

struct Ends {
  u64 fields;
  u64 rows;
  u64 lines;
};

class Scanner {
 public:
  HWY_INLINE Scanner(std::string_view text, char separator) : text_(text), separator_(separator) {}

  /// For the bytes from `at` on, which follow those of the last call.
  HWY_INLINE Ends scan(std::size_t at) {
    const char* bytes = text_.data() + at;
    const u64 valid = ~u64{0} >> (64 - std::min<std::size_t>(64, text_.size() - at));
    const u64 lines = find_bytes(bytes, '\n') & valid;
    const u64 ends = (find_bytes(bytes, separator_) & valid) | lines;
    const u64 quotes = find_bytes(bytes, '"') & valid;
    u64 inside = was_inside_;
    if ((quotes | just_closed_) != 0) {
      u64 parity = quotes;
      for (int shift = 1; shift < 64; shift *= 2) parity ^= parity << shift;
      inside ^= parity;
      const u64 closing = quotes & ~inside;
      const u64 may_open = (ends | quotes) << 1 | may_open_;
      const u64 may_follow = ends | quotes | find_bytes(bytes, '\r');
      irregular_ |= (quotes & inside & ~may_open) | ((closing << 1 | just_closed_) & ~may_follow);
      just_closed_ = closing >> 63;
      was_inside_ = -(inside >> 63);
    }
    may_open_ = (ends | quotes) >> 63;
    return {ends & ~inside, lines & ~inside, lines};
  }

  [[nodiscard]] bool is_regular() const { return irregular_ == 0; }
  [[nodiscard]] bool is_inside_quotes() const { return was_inside_ != 0; }

 private:
  std::string_view text_;
  char separator_;
  u64 was_inside_ = 0;
  u64 may_open_ = 1;
  u64 just_closed_ = 0;
  u64 irregular_ = 0;
};

std::optional<FieldIndex> index_text(std::string_view text, char separator,
                                     IndexRoom::Arrays room) {
  constexpr std::size_t window_words = 64;
  std::array<u64, window_words> field_bits;
  std::array<u16, window_words * 64 + bit_positions_slack> positions;
  Scanner scanner(text, separator);
  u32 fields = 0;
  u32 rows = 0;
  u64 lines = 0;
  for (std::size_t start = 0; start < text.size(); start += window_words * 64) {
    const std::size_t words = std::min(window_words, core::divide_up(text.size() - start, 64));
    u32* const window_ends = room.field_ends + fields;
    for (std::size_t i = 0; i < words; ++i) {
      const Ends ends = scanner.scan(start + 64 * i);
      field_bits[i] = ends.fields;
      // Two slots, filled whether or not there are rows for them, keep the branch predictable.
      u32* slot = room.row_ends + rows;
      u64 rest = ends.rows;
      do {
        for (int j = 0; j < 2; ++j, rest &= rest - 1)
          *slot++ = fields + core::popcount(ends.fields & (rest ^ (rest - 1)));
      } while (rest != 0);
      rows += core::popcount(ends.rows);
      fields += core::popcount(ends.fields);
      lines += core::popcount(ends.lines);
    }
    const std::size_t count = bit_positions({field_bits.data(), words}, positions.data());
    for (std::size_t i = 0; i < count; ++i) window_ends[i] = static_cast<u32>(start) + positions[i];
  }
  if (!scanner.is_regular() || scanner.is_inside_quotes()) return std::nullopt;
  return FieldIndex{{room.field_ends, fields}, {room.row_ends, rows}, lines};
}

std::optional<WholeParts> find_whole(std::string_view text, char separator) {
  Scanner scanner(text, separator);
  WholeParts whole;
  for (std::size_t at = 0; at < text.size(); at += 64) {
    const Ends ends = scanner.scan(at);
    whole.rows = ends.rows != 0 ? at + std::bit_width(ends.rows) : whole.rows;
    whole.fields = ends.fields != 0 ? at + std::bit_width(ends.fields) : whole.fields;
  }
  return scanner.is_regular() ? std::optional(whole) : std::nullopt;
}

}  // namespace
}  // namespace bitsieve::io::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bitsieve::io {

HWY_EXPORT(index_text);
HWY_EXPORT(find_whole);

std::optional<FieldIndex> index_quickly(std::string_view text, char separator,
                                        IndexRoom::Arrays room) {
  return HWY_DYNAMIC_DISPATCH(index_text)(text, separator, room);
}

std::optional<WholeParts> find_whole_quickly(std::string_view text, char separator) {
  return HWY_DYNAMIC_DISPATCH(find_whole)(text, separator);
}

}  // namespace bitsieve::io
#endif
