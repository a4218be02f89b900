// Learning a table's separator, header and key column from its first rows. The outcome
// does not depend on how a pipe delivers them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/io/heading.hpp"
#include "host/io/source.hpp"
#include "host/io/table.hpp"

namespace bitsieve::io {

class TableHeading {
 public:
  TableHeading(const TextRules& rules, const std::string& file)
      : rules_(rules), file_(file), separator_(rules.table.separator) {}

  /// Takes titles and the header off the front of the file's next chunk, and returns how many lines
  /// those were. Until the layout is known, any text that is left must come again with more.
  u64 skip(std::string_view& text, bool is_last);
  [[nodiscard]] const std::optional<TableLayout>& layout() const { return layout_; }

  /// Throws if the file had rows, and the column was not among them.
  void report(const Execution& execution) const;

 private:
  /// A row as one separator would have it.
  struct Reading {
    char separator = ',';
    std::string_view text{};  ///< with its line end
    std::vector<std::string> cells{};
    FieldEnd end = FieldEnd::row;
    bool is_spaced = true;

    [[nodiscard]] std::string_view row() const;
    [[nodiscard]] std::size_t filled() const;
  };
  using Readings = std::vector<Reading>;
  enum class Role {
    title,
    lone,  ///< words in the first cell alone: a title that a spreadsheet padded, or not
    header,
    data,
  };
  struct Verdict {
    Role role;
    const Reading& reading;
    std::size_t column = 0;
  };

  [[nodiscard]] Reading read_row(std::string_view text, char separator) const;
  /// The widest comes first.
  [[nodiscard]] Readings read_row(std::string_view text) const;

  [[nodiscard]] Verdict judge(const Readings& readings) const;
  [[nodiscard]] Verdict judge(const Readings& readings, const std::string& name) const;
  [[nodiscard]] Verdict judge(const Readings& readings, std::size_t number) const;
  /// By the rows that follow it. Nothing if too few of them have come.
  [[nodiscard]] std::optional<Role> judge_lone(std::size_t column, std::string_view rest,
                                               bool is_last) const;
  [[nodiscard]] std::optional<std::size_t> find_name(const Reading& reading,
                                                     const std::string& name) const;
  [[nodiscard]] const Reading& choose(const Readings& readings, std::size_t column) const;
  [[nodiscard]] bool is_key(std::string_view cell) const;
  [[nodiscard]] bool is_name(std::string_view cell) const;
  void skip_title(const Reading& reading);
  void settle(const Verdict& verdict);

  [[noreturn]] void refuse(std::string_view problem) const;
  [[noreturn]] void refuse_absent_column() const;

  const TextRules& rules_;
  const std::string& file_;
  std::optional<char> separator_;
  std::optional<TableLayout> layout_;
  u64 line_ = 1;
  std::vector<std::string> titles_;  ///< the skipped rows that are not comments
  Quotes skipped_;
};

/// Whether the source is a table with a header that names the rules' column. Nothing is used up.
bool has_named_column(Source& source, const TextRules& rules);

/// Rows from several tables go under one header.
class SharedHeader {
 public:
  /// What to write before the rows of a table: its header if it is the first, and else nothing.
  /// Throws if the columns differ from the first table's.
  std::string admit(const TableLayout& layout, const std::string& file);

 private:
  std::optional<TableLayout> first_;
  std::string first_file_;
};

}  // namespace bitsieve::io
