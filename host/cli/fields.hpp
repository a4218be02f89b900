// A short list of named results, for people or as JSON.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "bitsieve/types.hpp"

namespace bitsieve::cli {

/// A size, which people also get to see in larger units.
struct Bytes {
  std::uint64_t count;
};

struct Field {
  using Value =
      std::variant<std::nullptr_t, std::uint64_t, std::int64_t, double, std::string, Bytes>;
  std::string name;
  Value value;
};

Field::Value to_value(const std::optional<Integer>& integer);

/// One "NAME VALUE" line each, or one JSON object.
std::string format_fields(const std::vector<Field>& fields, bool json);

/// "1.3 G" or "512 ", ready for a unit.
std::string abbreviate(std::uint64_t amount);

}  // namespace bitsieve::cli
