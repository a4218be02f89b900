#include "host/io/keyed_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "bitsieve/types.hpp"
#include "host/io/filter_file.hpp"
#include "host/io/npy.hpp"
#include "host/io/simd/split_lines.hpp"

namespace bitsieve::io {
namespace {

/// Any bytes can be text keys, so a file that plainly holds something else has to be turned away.
void refuse_other_formats(std::string_view start, const std::string& name) {
  const std::array<std::pair<std::string_view, std::string_view>, 6> formats{{
      {"\x1f\x8b\x08", "is compressed with gzip; unpack it first"},
      {"\x28\xb5\x2f\xfd", "is compressed with zstd; unpack it first"},
      {"\xff\xfe", "is UTF-16; save it as UTF-8"},
      {"\xfe\xff", "is UTF-16; save it as UTF-8"},
      {npy_magic, "is a .npy file, and has no lines"},
      {filter_magic.substr(0, 9), "is a Bloom filter, and has no lines"},
  }};
  for (const auto& [magic, problem] : formats) {
    if (start.starts_with(magic)) throw Error(fmt::format("{} {}", name, problem));
  }
}

}  // namespace

std::string_view KeyedLines::gather(std::size_t first, std::span<const u8> flags, u8 wanted) {
  char* const text = gathered_.take(chunk_.text.size() + chunk_padding).data();
  char* end = text;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const std::string_view line = lines[first + i];
    // Copying a fixed size, kept or not, leaves nothing to mispredict. The padding allows it.
    std::copy_n(line.data(), chunk_padding, end);
    if (line.size() > chunk_padding && flags[i] == wanted) line.copy(end, line.size());
    end[line.size()] = '\n';
    end += flags[i] == wanted ? line.size() + 1 : 0;
  }
  return {text, end};
}

bool KeyedLineReader::load(KeyedLines& item) {
  if (failed_ || (rules_.stop != nullptr && *rules_.stop) || !lines_.read(item.chunk_))
    return false;
  std::string_view& text = item.chunk_.text;
  if (!started_ && !text.empty()) {
    started_ = true;
    refuse_other_formats(text, source_.name());
    if (text.starts_with(utf8_bom)) text.remove_prefix(utf8_bom.size());
  }
  const bool has_heading = rules_.type == KeyType::integer && !item.chunk_.overlong;
  item.line_count_ = has_heading ? heading_.skip(text) : 0;
  return true;
}

void KeyedLineReader::split(KeyedLines& item) const {
  item.spelled_.clear();
  item.spellings_.clear();
  item.problem_.clear();
  if (item.chunk_.overlong) {
    item.problem_ = describe_overlong(item.chunk_);
    return;
  }
  if (rules_.type == KeyType::integer) {
    split_integers(item);
  } else {
    item.line_count_ += split_lines(item.chunk_.text, item.lines);
  }
  if (rules_.type == KeyType::email) {
    for (const std::string_view line : item.lines) {
      const std::string_view key = item.spellings_.email(line);
      if (key.empty()) continue;
      item.lines[item.spelled_.size()] = line;
      item.spelled_.push_back(key);
    }
    item.lines.resize(item.spelled_.size());
  }
  item.keys = rules_.type == KeyType::text ? item.lines : item.spelled_;
}

void KeyedLineReader::split_integers(KeyedLines& item) const {
  item.lines.clear();
  for (std::string_view text = item.chunk_.text; !text.empty(); ++item.line_count_) {
    const std::string_view line = take_line(text);
    const ParsedLine parsed = parse_line(line, rules_.prefixes);
    if (!parsed.problem.empty()) {
      item.problem_ = fmt::format("{} {}", quote(line), parsed.problem);
      return;
    }
    if (!parsed.value) continue;
    item.lines.push_back(line);
    item.spelled_.push_back(item.spellings_.integer(*parsed.value, parsed.signs.negative));
  }
}

void KeyedLineReader::check(KeyedLines& item) {
  if (failed_ || item.chunk_.overlong) {
    item.lines.clear();
    item.keys = {};
  }
  line_ += item.line_count_;
  if (failed_ || item.problem_.empty()) return;
  error_ = fmt::format("{}:{}: {}", source_.name(), line_, item.problem_);
  failed_ = true;
}

void KeyedLineReader::finish(const Execution& execution) const {
  if (failed_) throw Error(error_);
  heading_.report(source_.name(), execution);
}

}  // namespace bitsieve::io
