#include "host/engine/url_generator.hpp"

#include <array>
#include <cstring>

#include "kernels/core/mix.hpp"

namespace bitsieve::engine {
namespace {

struct Word {
  template <std::size_t Size>
  constexpr Word(const char (&text)[Size]) : size(Size - 1) {  // NOLINT(*-explicit-*)
    for (std::size_t i = 0; i < size; ++i) letters.at(i) = text[i];
  }
  std::array<char, 16> letters{};
  std::size_t size;
};

constexpr std::array<Word, 16> words{"news",  "shop",  "blog",   "wiki",   "forum",  "video",
                                     "docs",  "maps",  "jobs",   "art",    "travel", "recipes",
                                     "sport", "music", "photos", "archive"};

/// A fixed size is a single move; what follows writes over the excess.
char* append(char* out, const Word& word) {
  std::memcpy(out, word.letters.data(), word.letters.size());
  return out + word.size;
}

char* append_base32(char* out, u64 number, int digits) {
  for (int i = 0; i < digits; ++i)
    *out++ = "abcdefghijklmnopqrstuvwxyz234567"[number >> (5 * i) & 31];
  return out;
}

}  // namespace

std::string_view spell_urls(std::span<const u64> ids, Buffer<char>& scratch) {
  constexpr std::size_t room_each = 80;
  char* const text = scratch.take(ids.size() * room_each).data();
  char* out = text;
  for (const u64 id : ids) {
    const u64 choices = core::mix(id);
    out = append(out, "https://");
    out = append(out, words[choices & 15]);
    out = append(out, ".");
    out = append(out, words[choices >> 4 & 15]);
    out = append_base32(out, choices >> 12, 2);
    out = append(out, ".example/");
    out = append(out, words[choices >> 8 & 15]);
    out = append(out, "/");
    out = append_base32(out, id, 13);
    *out++ = '\n';
  }
  return {text, out};
}

}  // namespace bitsieve::engine
