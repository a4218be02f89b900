// Integers as fixed-size bytes, in raw and .npy files.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "bitsieve/files.hpp"
#include "kernels/core/portable.hpp"

namespace bitsieve::io {

struct BinaryType {
  unsigned bytes = 8;
  bool is_signed = false;
  bool big_endian = false;

  /// As NumPy calls it: "uint32".
  [[nodiscard]] std::string name() const;
  friend bool operator==(const BinaryType&, const BinaryType&) = default;
};

/// Nothing for the formats that are not raw.
std::optional<BinaryType> raw_type(Format format);

/// Widens each value to 64 bits, and returns the union of their bits.
u64 decode(std::string_view bytes, BinaryType type, u64* keys);

/// Writes little-endian values. Throws for a key that the type cannot hold; none is ever wrapped.
void encode(std::span<const u64> keys, bool is_signed, BinaryType type, char* bytes);

}  // namespace bitsieve::io
