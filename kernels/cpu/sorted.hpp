// The way for keys too sparse for a bitmap: sort them, then compare neighbours.
#pragma once

#include <span>

#include "bitsieve/types.hpp"
#include "kernels/core/portable.hpp"

namespace bitsieve::cpu {

/// Highway's VQSort or, for a few keys, a sorting network.
template <class Key>
void library_sort(std::span<Key> keys, bool is_signed);

/// Writes one copy of each selected key, and returns how many. `out` may be `sorted` itself.
template <class Key>
std::size_t select_sorted(std::span<const Key> sorted, Selection selection, Key* out);

/// Writes each distinct key and its count, and returns how many. `keys` may be `sorted` itself.
template <class Key>
std::size_t count_runs(std::span<const Key> sorted, Key* keys, u64* counts);

}  // namespace bitsieve::cpu
