// What Python's IntSet and BloomFilter hold.
#pragma once

#include <optional>
#include <unordered_set>

#include "bitsieve/bloom.hpp"
#include "bitsieve/set.hpp"
#include "host/python/calls.hpp"

namespace bitsieve::python {

struct SetObject {
  IntSet set;
  /// Keys that were added one at a time, and wait to go into the set together.
  std::unordered_set<std::int64_t> waiting{};

  /// Puts them in. It takes a turn of its own.
  void settle();
};

struct FilterObject {
  FilterSpec spec;
  Execution execution;
  /// Absent until the key type is known.
  std::optional<BloomFilter> filter{};

  /// For a turn that changes the object. The first keys decide the type.
  BloomFilter& made_for(KeyType type) {
    if (!filter) filter.emplace(FilterSpec{type, spec.capacity, spec.rate}, execution);
    return *filter;
  }
};

}  // namespace bitsieve::python
