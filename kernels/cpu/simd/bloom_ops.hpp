// The inner loops of the Bloom filter, for one thread.
#pragma once

#include <span>

#include "kernels/core/bloom.hpp"

namespace bitsieve::cpu {

using core::BloomView;

template <class Key>
struct BloomOps {
  /// Also answers whether each key was new, unless `fresh` is null.
  void (*add)(BloomView filter, std::span<const Key> keys, u8* fresh);
  void (*contains)(BloomView filter, std::span<const Key> keys, u8* found);
  bool (*contains_one)(BloomView filter, Key key);
  /// Writes each key's part, its slice shifted right, and adds one to that part's count.
  void (*find_parts)(core::BloomShape shape, unsigned shift, std::span<const Key> keys, u8* parts,
                     u32* counts);
  /// Copies each key to its part's cursor, and advances that.
  void (*deal)(std::span<const Key> keys, const u8* parts, u32* cursors, Key* grouped);
};

template <class Key>
const BloomOps<Key>& bloom_ops();

struct SectorCensus {
  u64 set_bits = 0;
  u64 held_probes = 0;  ///< of the 32^8 different probes that each sector can get
};

/// For at most a slice of sectors.
SectorCensus count_sectors(std::span<const core::Sector> sectors);

}  // namespace bitsieve::cpu
