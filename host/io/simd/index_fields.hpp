// As the plain functions, for the text of a Chunk in which quotes stand only around whole fields.
// Both return nothing for all else.
#pragma once

#include <optional>

#include "host/io/csv.hpp"

namespace bitsieve::io {

std::optional<FieldIndex> index_quickly(std::string_view text, char separator,
                                        IndexRoom::Arrays room);
std::optional<WholeParts> find_whole_quickly(std::string_view text, char separator);

}  // namespace bitsieve::io
