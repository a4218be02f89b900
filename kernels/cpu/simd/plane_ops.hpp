// Reading cache-sized planes.
#pragma once

#include <span>

#include "kernels/core/portable.hpp"

namespace bitsieve::cpu {

struct PlaneOps {
  u64 (*count_bits)(std::span<const u64> plane);
  /// Adds one to `extras[i]` for each repeat of the `i`th set bit. `ranks` is as long as `plane`.
  void (*count_repeats)(std::span<const u64> plane, std::span<const u32> repeats, u32* ranks,
                        u32* extras);
};

const PlaneOps& plane_ops();

/// Writes the key of each set bit, counting from `first`. If there are `extras`, the `i`th key is
/// followed by `extras[i]` more copies.
template <class Key>
void extract(std::span<const u64> plane, Key first, const u32* extras, Key* out);

}  // namespace bitsieve::cpu
