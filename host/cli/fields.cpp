#include "host/cli/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <type_traits>

namespace bitsieve::cli {
namespace {

nlohmann::ordered_json to_json(const Field::Value& value) {
  return std::visit(
      []<class T>(const T& content) -> nlohmann::ordered_json {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return nullptr;
        } else {
          return content;
        }
      },
      value);
}

}  // namespace

Field::Value to_value(const std::optional<Integer>& integer) {
  return integer ? std::visit([](auto number) { return Field::Value(number); }, *integer)
                 : Field::Value();
}

std::string format_fields(const std::vector<Field>& fields, bool json) {
  nlohmann::ordered_json object;
  std::size_t width = 0;
  for (const auto& [name, value] : fields) {
    object[name] = to_json(value);
    width = std::max(width, name.size());
  }
  if (json) return object.dump() + '\n';
  std::string text;
  for (const auto& field : object.items()) {
    text += fmt::format("{:<{}}  {}\n", field.key(), width,
                        field.value().is_null() ? "-" : field.value().dump());
  }
  return text;
}

}  // namespace bitsieve::cli
