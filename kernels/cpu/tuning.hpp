// Every size that the CPU backend is tuned by, measured on Zen 5 (AVX-512, 1 MiB of L2 cache) and
// Zen 3 (AVX2, 512 KiB).
#pragma once

#include <cstddef>

#include "kernels/core/method.hpp"
#include "kernels/support/buffer.hpp"

namespace bitsieve::cpu {

/// Keys are stored in blocks of this size: small enough that a half-empty one for each slice and
/// thread wastes little, and large enough that prefetching the next hides the jump.
inline constexpr std::size_t block_bytes = 4096;

/// Keys gather in a line of this size before they leave the cache. Each flush is a mispredicted
/// branch, which costs more than lines that overflow from L1 into L2.
inline constexpr std::size_t line_bytes = 1024;

/// A partition has so many slices at least: enough to share among threads, and to spare the store
/// buffer.
inline constexpr u64 fewest_slices = 64;

/// Up to this many frequent keys are counted by comparing vectors, and more through a hash table.
inline constexpr std::size_t max_compared_keys = 16;

/// So many repeats among so many keys show that a slice may have hot keys, and that a small array
/// has little else. The hot ones are then found from one draw for so many keys.
inline constexpr u64 glance_keys = 128;
inline constexpr u64 telling_repeats = 2;
inline constexpr u64 dominant_repeats = 96;
inline constexpr u64 keys_per_draw = 32;

/// Repeats as rare as this are merged in afterwards, which spares ranking the whole bitmap.
inline constexpr u64 keys_per_listed_repeat = 48;
/// So are the copies of hot keys as rare as this, which spares turning all keys into runs.
inline constexpr u64 keys_per_merged_run = 8;

/// A sorting network is the quickest for up to so many vectors of keys, or half as many where a
/// minimum takes several instructions. The first few go by rows, which need no padding.
inline constexpr std::size_t network_vectors = 512;
inline constexpr std::size_t row_network_vectors = 12;

/// A counting sort can beat VQSort where a vector holds at most so many keys, and the keys fit in
/// the L3 cache. For 64-bit keys on AVX-512 that is inferred from AVX2, and not measured.
inline constexpr std::size_t digit_sort_lanes = 8;
inline constexpr std::size_t most_digit_keys = std::size_t{1} << 22;
/// One level of VQSort takes as long as so many counting passes, divided by the lanes of a vector.
inline constexpr double passes_per_level = 2;
/// A pass in which each key waits for the counter of the one before takes so many passes longer.
inline constexpr double streak_passes = 0.6;
/// A plan of up to so many plain digits is good enough. A pass by any other scale takes as long as
/// so many plain ones.
inline constexpr std::size_t enough_plain_digits = 3;
inline constexpr double scaled_passes = 1.5;
/// The first two digits have so many bits more than it takes to number the keys, which leaves few
/// keys with the same digits. A wider digit than this overflows the L1 cache.
inline constexpr unsigned spare_digit_bits = 4;
inline constexpr unsigned most_digit_bits = 11;
/// Up to about this many keys with the same digits are sorted by insertion.
inline constexpr std::size_t inserted_keys = 6;

/// A Bloom filter's sectors are prefetched this many probes ahead.
inline constexpr std::size_t bloom_step_probes = 128;

/// A large batch is grouped into this many parts of the filter, so that a byte can number them.
inline constexpr std::size_t bloom_parts = 256;

/// A set's lookups go through each step this many at a time.
inline constexpr std::size_t set_step_keys = 128;

/// The exact set of texts fetches a key's bytes so many keys ahead, and its bucket twice as many.
inline constexpr std::size_t text_fetch_distance = 16;

/// Up to this many slices, a set's directory stays in the cache without being prefetched.
inline constexpr u64 cached_set_slices = u64{1} << 15;

/// A set is laid out flat for a batch of lookups if that writes at most so many words for each of
/// them, and fits the L3 cache.
inline constexpr u64 flat_words_per_lookup = 4;
inline constexpr u64 most_flat_words = u64{1} << 21;

/// Bitmaps are combined as fast as they are copied, so one thread is quicker for so many parts.
inline constexpr u64 bitmap_parts_alone = 32;

struct SetTuning {
  /// An operation's operands are read, and its result made, in parts of about this size.
  u64 part_bytes = u64{256} << 10;
  /// A thread looks up or extracts about this many keys at a time.
  u64 batch_keys = u64{1} << 15;
};

/// The sizes at which the plan changes. Tests shrink them to reach every plan with few keys.
struct Tuning {
  core::MethodLimits limits{
      .bitmap_values = u64{1} << 22,  // 512 KiB, half of L2
      .bitmap_values_per_key = 128,
      .ranked_values_per_key = 128,
      .counter_values = u64{1} << 17,  // 1 MiB
      .keys_per_counter = 2,
  };
  /// Up to this many keys are sorted sooner than a plan for them could be made.
  u64 unplanned_keys = 2048;
  /// An array up to this size is done by one thread, with no partition.
  u64 small_array_keys = u64{1} << 18;
  /// On one thread, VQSort alone beats a partition of sparse 32-bit keys until they outgrow the L3
  /// cache.
  u64 cached_array_bytes = u64{32} << 20;
  /// With more busy slices than this, their lines overflow the L2 cache.
  u64 busy_slices = 2048;
  /// Blocks are allocated this many bytes at a time.
  u64 page_bytes = huge_page_bytes;
  /// The size of slice that a partition aims for.
  u64 slice_bytes = u64{1} << 19;
  /// A slice with more keys than this is partitioned again.
  u64 max_slice_keys = u64{1} << 21;
  /// A slice with this many keys is searched for hot keys of its own.
  u64 thinned_keys = u64{1} << 13;
  /// A stream is planned once it has brought this many keys,
  u64 stream_preview_keys = u64{1} << 17;
  /// as if it would bring this many,
  u64 stream_expected_keys = u64{1} << 27;
  /// and with slices at least this wide, because ascending ids soon leave the range of the preview.
  unsigned stream_min_shift = 20;
  /// Results leave in batches of about this many keys.
  u64 batch_keys = u64{1} << 18;
  /// A Bloom filter takes one more thread for each so many keys of a batch.
  std::size_t bloom_share_keys = std::size_t{1} << 16;
  /// Threads must group the keys that they add. That pays from so many on two threads, and from
  /// fewer on more.
  std::size_t shared_add_keys = std::size_t{1} << 20;
  /// Up to this size, the L3 cache serves a filter's random probes faster than grouping would.
  u64 cached_filter_bytes = u64{16} << 20;
  /// Lookups must also restore their order, and gain only from this size on.
  u64 grouped_lookup_bytes = u64{64} << 20;
  /// At most this many keys are grouped at a time, which takes a copy of them.
  std::size_t bloom_batch_keys = std::size_t{1} << 25;
  SetTuning sets{};

  /// The sizes above are for AVX-512. Narrower vectors are slow to scan a thin bitmap, and they
  /// sort by digits, which is no slower on them but needs its keys in the L2 cache.
  [[nodiscard]] Tuning for_narrow_vectors() const {
    Tuning narrow = *this;
    narrow.limits.ranked_values_per_key = 16;
    narrow.cached_array_bytes = 0;
    return narrow;
  }
  static Tuning for_this_cpu();

  /// The sizes with which a stream stays within so many bytes for its keys and for scratch.
  [[nodiscard]] Tuning within(u64 store_bytes, u64 scratch_bytes) const;
};

}  // namespace bitsieve::cpu
