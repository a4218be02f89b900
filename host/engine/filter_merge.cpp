#include "host/engine/filter_merge.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/engine/filter_sizing.hpp"

namespace bitsieve::engine {
namespace {

void check_mergeable(const io::FilterHeader& first, const io::FilterHeader& other,
                     std::string_view names) {
  const auto refuse = [&](std::string_view what, const auto& one, const auto& another) {
    throw Error(
        fmt::format("cannot merge {}: they differ in {}, {} and {}", names, what, one, another));
  };
  const FilterSpec& a = first.spec;
  const FilterSpec& b = other.spec;
  if (a.type != b.type) refuse("key type", name_of(a.type), name_of(b.type));
  if (a.capacity != b.capacity) refuse("size, by their capacity", a.capacity, b.capacity);
  if (a.rate != b.rate) refuse("size, by their false-positive rate", a.rate, b.rate);
  for (std::size_t i = 0; i < std::min(first.layers.size(), other.layers.size()); ++i) {
    const core::BloomShape one = first.layers[i].shape;
    const core::BloomShape another = other.layers[i].shape;
    if (one != another) refuse("size, by a layer's bytes", one.bytes(), another.bytes());
  }
}

}  // namespace

void merge_into(io::FilterImage& merged, io::FilterImage other, std::string_view names) {
  check_mergeable(merged.header, other.header, names);
  merged.header.has_domains = merged.header.has_domains || other.header.has_domains;
  for (std::size_t i = 0; i < other.header.layers.size(); ++i) {
    if (i == merged.header.layers.size()) {
      merged.header.layers.push_back(other.header.layers[i]);
      merged.sectors.push_back(std::move(other.sectors[i]));
      continue;
    }
    io::LayerHeader& layer = merged.header.layers[i];
    layer.keys += other.header.layers[i].keys;
    const core::Sector* from = other.sectors[i].data();
    for (core::Sector& sector : std::span(merged.sectors[i].data(), layer.shape.sectors())) {
      for (u32 word = 0; word < core::sector_words; ++word) sector.words[word] |= from->words[word];
      ++from;
    }
  }
}

void check_promise(io::FilterImage& merged) {
  for (std::size_t i = 0; i < merged.header.layers.size(); ++i) {
    io::LayerHeader& layer = merged.header.layers[i];
    if (layer.keys <= layer.capacity) continue;
    const LayerCensus census =
        take_census(layer.shape, {merged.sectors[i].data(), layer.shape.sectors()});
    if (census.rate > allowed_rate(merged.header.spec, i)) {
      throw Error(fmt::format(
          "cannot merge: about {} keys would exceed a capacity of {}, and break the false-positive "
          "rate; build the filters with a capacity for all of their keys",
          census.keys, layer.capacity));
    }
    layer.keys = std::min(census.most_keys, layer.capacity);
  }
}

}  // namespace bitsieve::engine
