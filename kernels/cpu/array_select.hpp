// Sorting an array, all of which is known at the start.
#pragma once

#include "kernels/backend.hpp"
#include "kernels/cpu/tuning.hpp"

namespace bitsieve::cpu {

template <class Key>
u64 select_array(const ArrayJob<Key>& array, const Tuning& tuning);

}  // namespace bitsieve::cpu
