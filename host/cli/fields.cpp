#include "host/cli/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

namespace bitsieve::cli {
namespace {

struct AsJson {
  nlohmann::ordered_json operator()(Bytes bytes) const { return bytes.count; }
  nlohmann::ordered_json operator()(const auto& value) const { return value; }
};

struct AsText {
  std::string operator()(std::nullptr_t) const { return "-"; }
  std::string operator()(double value) const { return fmt::format("{:.4g}", value); }
  std::string operator()(Bytes bytes) const {
    return fmt::format("{} ({}B)", bytes.count, abbreviate(bytes.count));
  }
  std::string operator()(const auto& value) const { return fmt::to_string(value); }
};

}  // namespace

Field::Value to_value(const std::optional<Integer>& integer) {
  return integer ? std::visit([](auto number) { return Field::Value(number); }, *integer)
                 : Field::Value();
}

std::string format_fields(const std::vector<Field>& fields, bool json) {
  if (json) {
    nlohmann::ordered_json object;
    for (const auto& [name, value] : fields) object[name] = std::visit(AsJson(), value);
    return object.dump() + '\n';
  }
  std::size_t width = 0;
  for (const Field& field : fields) width = std::max(width, field.name.size());
  std::string text;
  for (const auto& [name, value] : fields)
    text += fmt::format("{:<{}}  {}\n", name, width, std::visit(AsText(), value));
  return text;
}

std::string abbreviate(std::uint64_t amount) {
  constexpr std::array prefixes{"", "k", "M", "G", "T", "P"};
  auto scaled = static_cast<double>(amount);
  std::size_t prefix = 0;
  for (; scaled >= 999.5 && prefix + 1 < prefixes.size(); ++prefix) scaled /= 1000;
  return fmt::format("{:.3g} {}", scaled, prefixes.at(prefix));
}

}  // namespace bitsieve::cli
