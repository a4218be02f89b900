// Sorting and counting keys that are already in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "bitsieve/execution.hpp"
#include "bitsieve/types.hpp"

namespace bitsieve {

/// Writes the selected keys to the front of `out`, ascending, and returns how many there are.
/// `out` is at least as long as `keys`, and is either the same memory or apart from it.
/// `counts` is as long too for `Selection::counts`, and unused otherwise.
template <IntegerKey Key>
std::size_t select(std::span<const Key> keys, Selection selection, std::span<Key> out,
                   std::span<std::uint64_t> counts = {}, const Execution& execution = {});

/// Sorts in place, keeping duplicates.
template <IntegerKey Key>
void sort(std::span<Key> keys, const Execution& execution = {}) {
  select<Key>(keys, Selection::all, keys, {}, execution);
}

/// Moves the distinct keys to the front, ascending, and returns them.
template <IntegerKey Key>
std::span<Key> unique(std::span<Key> keys, const Execution& execution = {}) {
  return keys.first(select<Key>(keys, Selection::distinct, keys, {}, execution));
}

/// The same, and writes how often each occurs to the front of `counts`, which is as long as `keys`.
template <IntegerKey Key>
std::span<Key> unique_counts(std::span<Key> keys, std::span<std::uint64_t> counts,
                             const Execution& execution = {}) {
  return keys.first(select<Key>(keys, Selection::counts, keys, counts, execution));
}

}  // namespace bitsieve
