// A short list of named results, for people or as JSON.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "bitsieve/types.hpp"

namespace bitsieve::cli {

struct Field {
  using Value = std::variant<std::monostate, std::uint64_t, std::int64_t>;
  std::string name;
  Value value;
};

Field::Value to_value(const std::optional<Integer>& integer);

/// One "NAME VALUE" line each, or one JSON object.
std::string format_fields(const std::vector<Field>& fields, bool json);

}  // namespace bitsieve::cli
