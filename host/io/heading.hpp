// The title, comments and column name that may stand above a file's values.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bitsieve/execution.hpp"
#include "host/io/text_rules.hpp"

namespace bitsieve::io {

inline constexpr u64 max_titles = 8;

/// Errs towards "no": a mistyped first value, such as "l234" or "12ab", must stay an error.
bool is_title(std::string_view text, Notation notation);
/// "#123" is a value that someone labelled, not a comment.
bool is_comment(std::string_view text, Notation notation);

/// The first few of some texts, quoted, for a message.
class Quotes {
 public:
  explicit Quotes(std::size_t most = 4) : most_(most) {}
  void add(std::string_view text);
  [[nodiscard]] bool empty() const { return count_ == 0; }
  [[nodiscard]] std::string list() const;

 private:
  std::size_t most_;
  u64 count_ = 0;
  std::vector<std::string> quoted_;
};

/// Tells the user what was skipped, if anything was.
void report_skipped(const Quotes& lines, const std::string& file, const Execution& execution);

/// Above numbers that come one a line, or as a list.
class Heading {
 public:
  explicit Heading(const TextRules& rules) : rules_(rules) {}

  /// Takes the heading's lines off the front of the file's next chunk, and returns how many.
  u64 skip(std::string_view& text);
  [[nodiscard]] bool has_ended() const { return ended_; }

  /// Throws if the file was nothing but several lines of words, which is the wrong file and not an
  /// empty list.
  void report(const std::string& file, const Execution& execution) const;

 private:
  [[nodiscard]] bool lists_a_value(std::string_view line) const;

  const TextRules& rules_;
  bool ended_ = false;
  u64 titles_ = 0;  ///< the skipped lines that are not comments
  Quotes skipped_;
};

}  // namespace bitsieve::io
