// Which bits of a Bloom filter belong to a key. A key picks one slice, and each of its probes sets
// one bit in each of the eight words of one sector of that slice. A sector is the least that a GPU
// reads from memory, and a slice fits its shared memory. See docs/filter-format.md.
#pragma once

#include "kernels/core/hash.hpp"

namespace bitsieve::core {

inline constexpr u32 sector_words = 8;

struct alignas(32) Sector {
  u32 words[sector_words];
};

/// 64 KiB, which is all the shared memory of the oldest supported GPU.
inline constexpr u32 max_slice_sectors = 2048;

inline constexpr u32 max_probes = 16;

/// A probe is 64 random bits. In each half, four groups of five pick bits and the top twelve help
/// to pick the sector.
BITSIEVE_HOST_DEVICE constexpr u64 probe_of(u64 hash_high, u32 number) {
  return random_at(hash_high, number);
}

BITSIEVE_HOST_DEVICE constexpr u32 probe_shift(u32 word) {
  return word / 2 * 5;
}

/// Even words take their bit from the probe's lower half, and odd ones from its upper half.
BITSIEVE_HOST_DEVICE constexpr u32 probe_bit(u64 probe, u32 word) {
  const auto half = static_cast<u32>(word % 2 == 0 ? probe : probe >> 32);
  return u32{1} << (half >> probe_shift(word) & 31);
}

struct BloomShape {
  u64 slices = 1;
  u32 slice_sectors = 1;
  u32 probes = 1;

  [[nodiscard]] BITSIEVE_HOST_DEVICE constexpr u64 sectors() const {
    return slices * slice_sectors;
  }
  [[nodiscard]] BITSIEVE_HOST_DEVICE constexpr u64 bytes() const {
    return sectors() * sizeof(Sector);
  }

  /// There are fewer than 2^32 slices, so two 32-bit products, which vectors have, are exact
  /// enough.
  [[nodiscard]] BITSIEVE_HOST_DEVICE constexpr u32 slice_of(u64 hash_low) const {
    const u64 count = static_cast<u32>(slices);
    return static_cast<u32>(((hash_low >> 32) * count + ((hash_low & 0xffffffff) * count >> 32)) >>
                            32);
  }

  [[nodiscard]] BITSIEVE_HOST_DEVICE constexpr u32 sector_in_slice(u64 probe) const {
    const u64 fraction = probe >> 52 << 12 | (probe >> 20 & 0xfff);
    return static_cast<u32>(fraction * slice_sectors >> 24);
  }

  friend bool operator==(const BloomShape&, const BloomShape&) = default;
};

struct BloomView {
  BloomShape shape;
  Sector* sectors;
};

/// Whether all of the probe's bits are set.
BITSIEVE_HOST_DEVICE inline bool holds(const Sector& sector, u64 probe) {
  u32 missing = 0;
  for (u32 word = 0; word < sector_words; ++word)
    missing |= probe_bit(probe, word) & ~sector.words[word];
  return missing == 0;
}

BITSIEVE_HOST_DEVICE inline Sector* slice_at(BloomView filter, u64 slice) {
  return filter.sectors + slice * filter.shape.slice_sectors;
}

BITSIEVE_HOST_DEVICE inline void set_bits(Sector& sector, u64 probe) {
  for (u32 word = 0; word < sector_words; ++word) sector.words[word] |= probe_bit(probe, word);
}

}  // namespace bitsieve::core
