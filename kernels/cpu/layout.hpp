// Planning a partition from a sample of its keys.
#pragma once

#include <optional>

#include "kernels/core/range.hpp"
#include "kernels/cpu/sample.hpp"

namespace bitsieve::cpu {

/// A stretch of the circle of keys, cut into aligned slices of 2^shift values. A sample cannot
/// show every key, so some may fall outside.
template <class Key>
struct Window {
  Key base = 0;
  unsigned shift = 0;
  u32 slices = 0;

  [[nodiscard]] bool is_whole_circle() const { return base == 0 && slice_of(~Key{0}) < slices; }
  [[nodiscard]] Key slice_of(Key key) const { return static_cast<Key>(key - base) >> shift; }
  [[nodiscard]] Key slice_start(u32 slice) const { return base + (Key{slice} << shift); }
};

template <class Key>
struct Layout {
  core::Range<Key> bulk;
  Window<Key> window;
  Hot<Key> hot;
};

/// `total` is absent for a stream, of which `keys` are only the first.
template <class Key>
Layout<Key> plan_layout(Blocks<Key> keys, std::optional<u64> total, const Tuning& tuning);

}  // namespace bitsieve::cpu
