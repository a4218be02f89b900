#pragma once

#include <vector>

#include "kernels/cpu/resolver.hpp"
#include "kernels/support/pipeline.hpp"

namespace bitsieve::cpu {

/// The base of the items that `resolve_each` passes along.
struct Resolving {
  const Piece* piece = nullptr;
  Resolver resolver;
};

/// Loads each piece into an item's resolver, in parallel, and runs the stages on it.
template <class Item, class... Stages>
void resolve_each(const std::vector<Piece>& pieces, Job& job, const Stages&... stages) {
  auto next = pieces.begin();
  const auto take = [&](Item& item) {
    if (next == pieces.end()) return false;
    item.piece = &*next++;
    return true;
  };
  const auto load = [&](Item& item) { item.resolver.load(*item.piece, job); };
  run_pipeline<Item>(take, in_parallel(load), stages...);
}

}  // namespace bitsieve::cpu
