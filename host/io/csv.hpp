// Where the fields and rows of delimited text end. This plain code is the definition: the
// vectorised code must agree with it, and it takes over wherever that gives up.
//
// A field that starts with a quote, spaces aside, runs past separators and line ends to its closing
// quote, and holds a quote as two. Any other quote is an ordinary character.
#pragma once

#include <span>
#include <string_view>

#include "host/io/keys.hpp"
#include "kernels/support/buffer.hpp"

namespace bitsieve::io {

enum class FieldEnd {
  separator,
  row,
  unclosed,  ///< the text ends inside quotes
  stray,     ///< text follows quotes that span lines, so they are likely two unrelated ones
};

/// Removes the first field from text that ends in "\n" or the separator, and its end too.
FieldEnd take_field(std::string_view& text, char separator);

/// What a field says: without its quotes, if it has them.
std::string_view unquote(std::string_view field, KeySpellings& storage);

struct FieldIndex {
  std::span<const u32> field_ends{};  ///< where the separator or "\n" after each field is
  std::span<const u32> row_ends{};    ///< how many fields there are up to each row's end
  u64 lines = 0;
  /// The index stops short of a field that ends in one of the two bad ways.
  FieldEnd last = FieldEnd::row;
};

/// Room for the index of some text.
class IndexRoom {
 public:
  struct Arrays {
    u32* field_ends;
    u32* row_ends;
  };
  Arrays take(std::size_t text_bytes) {
    constexpr std::size_t slack = 64;
    return {fields_.take(text_bytes + slack).data(), rows_.take(text_bytes + slack).data()};
  }

 private:
  Buffer<u32, Use::worst_case> fields_;
  Buffer<u32, Use::worst_case> rows_;
};

FieldIndex index_plainly(std::string_view text, char separator, IndexRoom::Arrays room);

/// How much of the text is whole rows, and how much whole fields.
struct WholeParts {
  std::size_t rows = 0;
  std::size_t fields = 0;
  friend bool operator==(const WholeParts&, const WholeParts&) = default;
};

WholeParts find_whole_plainly(std::string_view text, char separator);

}  // namespace bitsieve::io
