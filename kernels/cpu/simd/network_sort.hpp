// Sorting a few keys with no branch that depends on them.
#pragma once

#include <span>

#include "kernels/core/portable.hpp"

namespace bitsieve::cpu {

template <class Key>
struct NetworkOps {
  /// Returns false, and does nothing, if the keys are too many for this CPU's vectors. `out` may be
  /// the keys themselves.
  bool (*try_sort)(std::span<const Key> keys, Key origin, Key* out);
};

template <class Key>
const NetworkOps<Key>& network_ops();

}  // namespace bitsieve::cpu
