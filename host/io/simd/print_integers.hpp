#pragma once

#include <span>
#include <string_view>

#include "kernels/core/portable.hpp"
#include "kernels/support/buffer.hpp"

namespace bitsieve::io {

/// As `print_plainly`.
std::string_view print_quickly(std::span<const u64> keys, std::span<const u64> counts,
                               bool is_signed, Buffer<char>& scratch);

}  // namespace bitsieve::io
