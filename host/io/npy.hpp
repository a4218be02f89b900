// The header of NumPy's .npy format, versions 1 to 3.
#pragma once

#include <string>
#include <string_view>

#include "host/io/binary.hpp"
#include "host/io/magic.hpp"
#include "host/io/source.hpp"

namespace bitsieve::io {

/// An array of any shape counts as the list of its elements, in the order that they are stored.
struct NpyHeader {
  BinaryType type;
  u64 count = 0;
};

/// Leaves the source at the first value.
NpyHeader read_npy_header(Source& source);

/// Its length does not depend on the count, so it can be written over once the count is known.
std::string format_npy_header(const NpyHeader& header);

}  // namespace bitsieve::io
