#pragma once

#include <string_view>

#include "host/io/filter_file.hpp"

namespace bitsieve::engine {

/// Throws, with the filters' `names`, if they differ in key type or size.
void merge_into(io::FilterImage& merged, io::FilterImage other, std::string_view names);

/// Throws if the merged keys break the rate. Bits cannot be moved to a larger filter, so a layer
/// that is too full cannot be mended by growing.
void check_promise(io::FilterImage& merged);

}  // namespace bitsieve::engine
