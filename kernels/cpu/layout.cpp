#include "kernels/cpu/layout.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "kernels/core/mix.hpp"
#include "kernels/cpu/sorted.hpp"

namespace bitsieve::cpu {
namespace {

/// The distinct keys of a random sample, ascending, with how often each was drawn.
template <class Key>
struct Sample {
  std::vector<Key> keys;
  std::vector<u64> counts;
  u64 size = 0;
};

template <class Key>
Sample<Key> draw_sample(Blocks<Key> blocks, u64 size) {
  Sample<Key> sample{std::vector<Key>(size), std::vector<u64>(size), size};
  for (u64 i = 0; i < size; ++i) {
    const u64 random = core::random_at(blocks.size(), i);
    const Block<Key> block = blocks[core::scale(random, blocks.size())];
    sample.keys[i] = block[core::scale(random << 32, block.size())];
  }
  library_sort<Key>(sample.keys, false);
  const std::size_t distinct = count_runs<Key>(sample.keys, sample.keys.data(), sample.counts.data());
  sample.keys.resize(distinct);
  sample.counts.resize(distinct);
  return sample;
}

template <class Key>
std::vector<Key> find_hot_keys(const Sample<Key>& sample) {
  std::vector<std::size_t> repeated;
  for (std::size_t i = 0; i < sample.keys.size(); ++i) {
    if (sample.counts[i] > 1) repeated.push_back(i);
  }
  std::sort(repeated.begin(), repeated.end(),
            [&](std::size_t a, std::size_t b) { return sample.counts[a] > sample.counts[b]; });

  // Comparing costs a little for each hot key; hashing costs as much as a third of a partition.
  std::vector<Key> hot;
  u64 covered = 0;
  std::size_t dominant = 0;
  u64 dominant_covered = 0;
  for (const std::size_t i : repeated) {
    hot.push_back(sample.keys[i]);
    covered += sample.counts[i];
    if (dominant < max_compared_keys && sample.counts[i] > sample.size / 32) {
      ++dominant;
      dominant_covered = covered;
    }
  }
  if (covered - dominant_covered < sample.size / 3) hot.resize(dominant);
  return hot;
}

/// The shortest arc of the circle that holds `count` of the sorted keys.
template <class Key>
core::Range<Key> shortest_arc(const std::vector<Key>& sorted, std::size_t count) {
  core::Range<Key> best{0, std::numeric_limits<Key>::max()};
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const std::size_t last = i + count - 1;
    const Key reach = sorted[last < sorted.size() ? last : last - sorted.size()] - sorted[i];
    if (reach <= best.reach) best = {sorted[i], reach};
  }
  return best;
}

template <class Key>
core::Range<Key> find_bulk(const std::vector<Key>& sorted) {
  const auto whole = shortest_arc(sorted, sorted.size());
  const auto trimmed = shortest_arc(sorted, sorted.size() - sorted.size() / 32);
  return trimmed.reach < whole.reach / 4 ? trimmed : whole;
}

/// The narrowest slices of which at most `slices` span `reach`.
unsigned shift_for(u64 reach, u64 slices) {
  return static_cast<unsigned>(std::bit_width(reach / slices));
}

unsigned choose_shift(u64 reach, u64 total, const Tuning& tuning) {
  constexpr u64 fewest_slices = 64;  // enough to share among threads, and to spare the store buffer
  constexpr u64 most_slices = max_busy_slices / 2;
  const u64 key_bytes = shift_for(reach, most_slices) <= 32 ? sizeof(u32) : sizeof(u64);
  const u64 slices = std::clamp(total * key_bytes / tuning.slice_bytes, fewest_slices, most_slices);
  const unsigned shift = shift_for(reach, slices);

  // Narrower slices are worth their cost if they turn a sort into a bitmap.
  const unsigned bitmap_shift = shift_for(tuning.limits.bitmap_values - 1, 1);
  const bool dense = reach / tuning.limits.bitmap_values_per_key < total;
  const bool reachable = shift_for(reach, max_busy_slices) <= bitmap_shift;
  return dense && reachable ? std::min(shift, bitmap_shift) : shift;
}

/// Idle slices cost next to nothing, so the window has a wide margin on both sides of the bulk.
template <class Key>
Window<Key> place_window(core::Range<Key> bulk, unsigned shift, u64 least_slices) {
  const u64 busy = (bulk.reach >> shift) + 2;
  const u64 circle_reach = std::numeric_limits<Key>::max() >> shift;
  const u64 slices = std::max(2 * busy, least_slices);
  if (circle_reach < 8 * slices && circle_reach < 2 * max_busy_slices) {
    return {0, shift, static_cast<u32>(circle_reach + 1)};  // no key can stray, so none is checked
  }
  const u64 margin = (slices - busy) / 2;
  return {static_cast<Key>(((bulk.first >> shift) - margin) << shift), shift,
          static_cast<u32>(slices)};
}

}  // namespace

template <class Key>
Layout<Key> plan_layout(Blocks<Key> keys, std::optional<u64> total, const Tuning& tuning) {
  const u64 expected = total.value_or(tuning.stream_expected_keys);
  // Few draws for each key, or keys drawn twice by chance would look hot.
  const u64 available = total.value_or(tuning.stream_preview_keys);
  const Sample<Key> sample = draw_sample(keys, std::clamp<u64>(available / 256, 256, 1 << 14));

  const core::Range<Key> bulk = find_bulk(sample.keys);
  const unsigned shift = choose_shift(bulk.reach, expected, tuning);
  const Window<Key> window =
      total ? place_window(bulk, shift, 0)
            : place_window(bulk, std::max(shift, tuning.stream_min_shift), 2 * max_busy_slices);
  return {bulk, window, find_hot_keys(sample)};
}

template Layout<u32> plan_layout(Blocks<u32>, std::optional<u64>, const Tuning&);
template Layout<u64> plan_layout(Blocks<u64>, std::optional<u64>, const Tuning&);

}  // namespace bitsieve::cpu
