// How large a Bloom filter has to be, and what its bits say about it.
#pragma once

#include <span>

#include "bitsieve/bloom.hpp"
#include "host/io/filter_file.hpp"

namespace bitsieve::engine {

/// Throws UsageError for a capacity or a rate that is not on offer.
void check_spec(const FilterSpec& spec);

/// The empty layer that a filter starts with, or that it adds as its `index`th.
io::LayerHeader plan_layer(const FilterSpec& spec, std::size_t index);

/// The rate that the bits of the `index`th layer may give at most.
double allowed_rate(const FilterSpec& spec, std::size_t index);

struct LayerCensus {
  u64 set_bits = 0;
  double rate = 0;  ///< exactly, for keys that hash at random
  /// An upper estimate of the distinct keys, and the best one.
  u64 most_keys = 0;
  u64 keys = 0;
};

LayerCensus take_census(core::BloomShape shape, std::span<const core::Sector> sectors);

}  // namespace bitsieve::engine
