#include "host/io/text_rules.hpp"

#include <fmt/format.h>

#include "bitsieve/types.hpp"
#include "host/io/table.hpp"

namespace bitsieve::io {

TextRules::TextRules(const Input& input, KeyType key_type, TextPath text_path)
    : type(key_type),
      notation(notation_of(key_type == KeyType::integer ? input.type : key_type)),
      table(input.table),
      path(text_path) {
  if (table.has_header && !table.column) throw UsageError("--header needs --column");
  if (table.separator &&
      std::string_view("\"\r\n").find(*table.separator) != std::string_view::npos)
    throw UsageError("a quote or a line end cannot be the separator");
  if (!table.column) return;
  const auto* number = std::get_if<std::size_t>(&*table.column);
  if (number != nullptr && (*number == 0 || *number > max_fields))
    throw UsageError(fmt::format("columns are numbered from 1 to {}", max_fields));
  if (*table.column == Column("")) throw UsageError("a column's name cannot be empty");
}

}  // namespace bitsieve::io
