// The first bytes of the formats that have fixed ones.
#pragma once

#include <string_view>

namespace bitsieve::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// Not UTF-8, and changed by any program that converts line ends.
inline constexpr std::string_view filter_magic{
    "\x89"
    "bitsieve\0BF\r\n\x1a\n",
    16};

}  // namespace bitsieve::io
