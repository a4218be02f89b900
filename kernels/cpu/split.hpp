// Breaking pieces down until one thread can finish each in its own cache.
#pragma once

#include <vector>

#include "kernels/cpu/job.hpp"
#include "kernels/cpu/layout.hpp"
#include "kernels/cpu/piece.hpp"

namespace bitsieve::cpu {

/// Keeps the pieces' order.
std::vector<Piece> split(std::vector<Piece> pieces, Job& job);

/// Splits a bag whatever its size, by a layout that was planned for it.
template <class Key>
std::vector<Piece> split(const Bag<Key>& bag, const Layout<Key>& layout, Job& job);

}  // namespace bitsieve::cpu
