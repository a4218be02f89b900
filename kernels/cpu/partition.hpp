// Splitting keys by range, so that each part's bitmap fits in cache.
#pragma once

#include <memory>
#include <vector>

#include "kernels/cpu/job.hpp"
#include "kernels/cpu/layout.hpp"
#include "kernels/cpu/piece.hpp"

namespace bitsieve::cpu {

/// Whether a narrow slice trades its list of keys for cells once those take less memory. That
/// bounds the memory of a dense stream however long it is, at the price of more passes over the
/// cells.
enum class Folding { never, when_smaller };

template <class Key>
class Partition {
 public:
  virtual ~Partition() = default;

  /// Safe to call from many threads.
  virtual void add(Blocks<Key> keys) = 0;

  /// The pieces, in order. `whole` describes the keys that were added, and its blocks are not read.
  virtual std::vector<Piece> close(const Bag<Key>& whole) = 0;
};

template <class Key>
std::unique_ptr<Partition<Key>> make_partition(const Layout<Key>& layout, Folding folding,
                                               Job& job);

}  // namespace bitsieve::cpu
