// The planner's central rule: how to order some keys, given how many there are and how far they
// spread. Each backend brings the limits of its own memory.
#pragma once

#include "kernels/core/bitmap.hpp"

namespace bitsieve::core {

enum class Method { bitmap, counters, library_sort };

struct MethodLimits {
  u64 bitmap_values;          ///< the widest bitmap
  u64 bitmap_values_per_key;  ///< beyond this, scanning empty words costs more than sorting
  u64 counter_values;         ///< the widest array of counters
  u64 keys_per_counter;       ///< below this, a bitmap with a side table of counts is cheaper
};

/// `reach` is the greatest key minus the least.
constexpr Method choose_method(u64 keys, u64 reach, Depth depth, const MethodLimits& limits) {
  if (depth == Depth::count && reach < limits.counter_values &&
      reach < keys / limits.keys_per_counter) {
    return Method::counters;
  }
  if (reach < limits.bitmap_values && reach / limits.bitmap_values_per_key < keys) {
    return Method::bitmap;
  }
  return Method::library_sort;
}

}  // namespace bitsieve::core
