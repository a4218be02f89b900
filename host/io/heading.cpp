#include "host/io/heading.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bitsieve/types.hpp"
#include "host/io/file.hpp"
#include "host/io/integer_text.hpp"
#include "host/io/line_reader.hpp"

namespace bitsieve::io {
namespace {

constexpr u64 max_titles = 8;
constexpr std::size_t max_quoted = 4;

bool is_digit(u8 c) {
  return c >= '0' && c <= '9';
}

struct Makeup {
  std::size_t letters = 0;
  std::size_t digits = 0;
  std::size_t words = 0;  ///< runs of three letters or more
  bool binary = false;
};

Makeup makeup_of(std::string_view text) {
  Makeup makeup;
  std::size_t run = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<u8>(text[i]);
    if (c >= 0x80 && c < 0xc0) continue;  // the rest of a UTF-8 character
    const std::string_view character = text.substr(i, 3);
    const bool digit = is_digit(c) || (character >= "\uff10" && character <= "\uff19");
    const bool letter = !digit && (c >= 0xc0 || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z'));
    run = letter ? run + 1 : 0;
    makeup.letters += letter;
    makeup.digits += digit;
    makeup.words += run == 3;
    makeup.binary = makeup.binary || (c < ' ' && c != '\t');
  }
  return makeup;
}

/// Errs towards "no": a mistyped first value, such as "l234" or "12ab", must stay an error.
bool is_title(std::string_view text) {
  const Makeup makeup = makeup_of(text);
  if (makeup.binary) return false;
  const bool underline = text.size() > 2 && text.find_first_not_of("-=") == std::string_view::npos;
  if (makeup.digits == 0) return makeup.letters > 0 || underline;
  if (is_digit(text.front()) || text.front() == '-') return makeup.words >= 2;
  return makeup.letters > makeup.digits ||
         (makeup.words > 0 && text.find(' ') != std::string_view::npos);
}

/// "#123" is a value that someone labelled, not a comment.
bool is_comment(std::string_view text) {
  const bool numbered = text.size() > 1 && is_digit(text[1]) && !is_title(text);
  return text.front() == '#' && !numbered;
}

}  // namespace

u64 Heading::skip(std::string_view& text) {
  u64 lines = 0;
  while (!ended_ && !text.empty()) {
    std::string_view rest = text;
    const std::string_view line = strip(take_line(rest));
    if (!line.empty()) {
      const bool comment = is_comment(line);
      ended_ = is_missing_value(line) || !(comment || (titles_ < max_titles && is_title(line)));
      if (ended_) break;
      titles_ += comment ? 0 : 1;
      if (++skipped_ <= max_quoted) quoted_.push_back(quote(line));
    }
    text = rest;
    ++lines;
  }
  return lines;
}

void Heading::report(const std::string& file, const Execution& execution) const {
  if (skipped_ == 0) return;
  const std::string lines = fmt::format(
      "{}{}", fmt::join(quoted_, ", "),
      skipped_ > quoted_.size() ? fmt::format(" and {} more", skipped_ - quoted_.size()) : "");
  if (!ended_ && titles_ > 1) throw Error(fmt::format("{}:1: no integers, only {}", file, lines));
  if (execution.on_notice)
    execution.on_notice(fmt::format("{}: skipped the heading {}", file, lines));
}

}  // namespace bitsieve::io
