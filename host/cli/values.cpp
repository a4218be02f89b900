#include "host/cli/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

namespace bitsieve::cli {
namespace {

template <class T>
std::optional<T> parse(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

/// Spells "2.5e3" as "2500". Whatever is no whole number stays unreadable.
std::string spell_out(std::string number) {
  constexpr std::size_t max_exponent = 20;
  std::erase(number, '_');
  const std::size_t e = number.find_first_of("eE");
  if (e == std::string::npos) return number;
  const auto exponent = parse<std::size_t>(number.substr(number[e + 1] == '+' ? e + 2 : e + 1));
  std::string digits = number.substr(0, e);
  const std::size_t point = digits.find('.');
  const std::size_t decimals = point == std::string::npos ? 0 : digits.size() - point - 1;
  if (!exponent || *exponent > max_exponent || *exponent < decimals ||
      digits.find_first_of("0123456789") == std::string::npos) {
    return number;
  }
  if (point != std::string::npos) digits.erase(point, 1);
  return digits.append(*exponent - decimals, '0');
}

}  // namespace

void refuse_value(std::string_view flag, std::string_view text, std::string_view expected) {
  throw UsageError(fmt::format("{} takes {}, not {:?}", flag, expected, text));
}

Integer to_integer(std::string_view flag, std::string_view text) {
  const std::string number = spell_out(std::string(text));
  if (const auto value = parse<std::uint64_t>(number)) return *value;
  if (const auto value = parse<std::int64_t>(number)) return *value;
  refuse_value(flag, text, "a 64-bit whole number, such as -5 or 1e8");
}

std::uint64_t to_count(std::string_view flag, std::string_view text) {
  if (const auto value = parse<std::uint64_t>(spell_out(std::string(text)))) return *value;
  refuse_value(flag, text, "a whole number from 0 up, such as 100 or 1e8");
}

std::uint64_t to_bytes(std::string_view flag, std::string_view text) {
  const std::size_t digits = text.find_last_of("0123456789") + 1;
  std::string unit;
  for (const char c : text.substr(digits))
    unit += static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  const std::size_t step = unit.empty() ? 0 : std::string_view("BKMGT").find(unit.front());
  const std::string ending = unit.substr(unit.empty() ? 0 : 1);
  const auto number = parse<double>(text.substr(0, digits));
  if (number && step != std::string_view::npos &&
      (ending.empty() || ending == "B" || ending == "IB")) {
    const double bytes = *number * std::pow(ending == "B" ? 1000 : 1024, step);
    if (bytes >= 0 && bytes < 0x1p63) return static_cast<std::uint64_t>(bytes);
  }
  refuse_value(flag, text, "a size, such as 256M or 2G");
}

double to_seconds(std::string_view flag, std::string_view text) {
  if (const auto seconds = parse<double>(text); seconds && *seconds >= 0) return *seconds;
  refuse_value(flag, text, "a number of seconds");
}

double to_share(std::string_view flag, std::string_view text) {
  const bool percent = text.ends_with('%');
  if (const auto value = parse<double>(text.substr(0, text.size() - (percent ? 1 : 0)))) {
    return percent ? *value / 100 : *value;
  }
  refuse_value(flag, text, "a share, such as 0.01, 1e-2 or 1%");
}

std::optional<Column> to_column(std::string_view flag, const Text& text) {
  if (!text) return std::nullopt;
  const bool is_position =
      !text->empty() && text->find_first_not_of("0123456789") == std::string::npos;
  return is_position ? Column(to_count(flag, *text)) : Column(*text);
}

std::optional<char> to_separator(std::string_view flag, const Text& text) {
  if (!text) return std::nullopt;
  if (text == "\\t" || text == "tab") return '\t';
  if (text == "space") return ' ';
  if (text->size() != 1) refuse_value(flag, *text, "one ASCII character, tab or space");
  return text->front();
}

}  // namespace bitsieve::cli
