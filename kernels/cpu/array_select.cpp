#include "kernels/cpu/array_select.hpp"

#include <algorithm>
#include <utility>

#include "kernels/cpu/resolve_each.hpp"
#include "kernels/cpu/simd/key_ops.hpp"
#include "kernels/cpu/simd/network_sort.hpp"
#include "kernels/cpu/sorted.hpp"
#include "kernels/cpu/split.hpp"

namespace bitsieve::cpu {
namespace {

/// Copies the keys to the output, if they are not there already.
template <class Key>
std::span<Key> keys_in_output(const ArrayJob<Key>& array) {
  if (array.out.data() != array.keys.data()) {
    std::copy(array.keys.begin(), array.keys.end(), array.out.begin());
  }
  return array.out.first(array.keys.size());
}

template <class Key>
u64 select_from_sorted(std::span<const Key> sorted, ArrayJob<Key> array) {
  array.keys = sorted;
  switch (array.selection) {
    case Selection::all: return keys_in_output(array).size();
    case Selection::counts: return count_runs(sorted, array.out.data(), array.counts.data());
    default: return select_sorted(sorted, array.selection, array.out.data());
  }
}

template <class Key>
u64 sort_whole(const ArrayJob<Key>& array) {
  Buffer<Key> scratch;
  plain_sort(array.keys, array.is_signed, array.out.data(), scratch);
  return select_from_sorted<Key>(array.out.first(array.keys.size()), array);
}

template <class Key>
void write_result(const Resolver& resolver, u64 position, u64 size, const ArrayJob<Key>& array,
                  const Tuning& tuning) {
  const auto counts_at = [&](u64 first, u64 count) {
    return array.selection == Selection::counts ? array.counts.subspan(position + first, count)
                                                : std::span<u64>();
  };
  if (!resolver.holds_runs() || size <= tuning.batch_keys) {
    return resolver.write(array.out.subspan(position, size), counts_at(0, size));
  }
  for_each_share(size, tuning.batch_keys, [&](u64 first, u64 count) {
    resolver.write_runs(first, array.out.subspan(position + first, count), counts_at(first, count));
  });
}

/// No piece still reads the input, so the output may overwrite it.
template <class Key>
u64 write_pieces(std::vector<Piece> pieces, const ArrayJob<Key>& array, Job& job) {
  struct Item : Resolving {
    u64 position = 0;
    u64 size = 0;
  };
  u64 total = 0;
  const auto measure = [&](Item& item) { item.size = item.resolver.select(array.selection); };
  const auto place = [&](Item& item) { item.position = std::exchange(total, total + item.size); };
  const auto write = [&](const Item& item) {
    write_result(item.resolver, item.position, item.size, array, job.tuning);
  };
  resolve_each<Item>(std::move(pieces), Direction::forwards, job, in_parallel(measure),
                     in_order(place), in_parallel(write));
  return total;
}

template <class Key>
u64 select_small(Bag<Key> bag, const ArrayJob<Key>& array, Job& job) {
  // A glance at the first keys is enough to show that they are sparse.
  const Block<Key> glance = array.keys.first(std::min<std::size_t>(array.keys.size(), 64));
  const Key origin = bag.range.first;
  const bool is_repetitive = bag.size >= job.tuning.thinned_keys &&
                             Sample<Key>::glance_at_repeats(bag.blocks) > dominant_repeats;
  for (const Blocks<Key> blocks : {Blocks<Key>(&glance, 1), Blocks<Key>(bag.blocks)}) {
    bag.range = key_ops<Key>().bounds(blocks, origin).range(origin);
    if (!is_repetitive && core::choose_method(bag.size, bag.range.reach, job.depth,
                                              job.tuning.limits) == core::Method::plain_sort)
      return sort_whole(array);
  }
  Resolver resolver;
  resolver.load(std::move(bag), job);
  const u64 size = resolver.select(array.selection);
  write_result(resolver, 0, size, array, job.tuning);
  return size;
}

}  // namespace

template <class Key>
u64 select_array(const ArrayJob<Key>& array, const Tuning& tuning) {
  const Key origin = core::origin_of<Key>(array.is_signed);
  if (key_ops<Key>().is_sorted(array.keys, origin)) return select_from_sorted(array.keys, array);
  if (key_ops<Key>().is_sorted(array.keys, ~origin)) {
    const std::span<Key> keys = keys_in_output(array);
    std::reverse(keys.begin(), keys.end());
    return select_from_sorted<Key>(keys, array);
  }
  if (array.keys.size() <= tuning.unplanned_keys &&
      network_ops<Key>().try_sort(array.keys, origin, array.out.data()))
    return select_from_sorted<Key>(array.out.first(array.keys.size()), array);

  Job job(core::depth_for(array.selection), tuning);
  Bag<Key> bag = view_as_bag(array.keys, array.is_signed);
  if (bag.size <= tuning.small_array_keys) return select_small(std::move(bag), array, job);

  const Layout<Key> layout = plan_layout<Key>(bag.blocks, bag.size, tuning);
  const bool sparse = layout.bulk.reach / tuning.limits.bitmap_values_per_key >= bag.size;
  if (sizeof(Key) == sizeof(u32) && sparse && layout.hot.empty() && thread_count() == 1 &&
      array.keys.size_bytes() <= tuning.cached_array_bytes) {
    return sort_whole(array);
  }
  return write_pieces(split(bag, layout, job), array, job);
}

template u64 select_array(const ArrayJob<u32>&, const Tuning&);
template u64 select_array(const ArrayJob<u64>&, const Tuning&);

}  // namespace bitsieve::cpu
