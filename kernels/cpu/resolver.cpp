#include "kernels/cpu/resolver.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "kernels/cpu/hot_counter.hpp"
#include "kernels/cpu/simd/key_ops.hpp"
#include "kernels/cpu/simd/mark_ops.hpp"
#include "kernels/cpu/simd/plane_ops.hpp"
#include "kernels/cpu/sorted.hpp"
#include "kernels/support/bits.hpp"

namespace bitsieve::cpu {
namespace {

template <class Offset, class Key>
void restore_keys(std::span<const Offset> offsets, u64 start, Key* keys) {
  if constexpr (std::is_same_v<Offset, u32>) {
    key_ops<Key>().restore_narrow(offsets, static_cast<Key>(start), keys);
  } else if constexpr (std::is_same_v<Key, u64>) {  // 32-bit keys never have wider offsets
    key_ops<Key>().restore(offsets, start, keys);
  }
}

Run<u64> as_run(u32 offset) {
  return {offset, 1};
}
Run<u64> as_run(Run<u64> run) {
  return run;
}

/// The other keys stand at the end of `keys`, and move forwards to let in `total` further copies,
/// which are given by their ascending offsets.
template <class Key, class Copies>
void merge_copies(const Copies& copies, u64 total, Key start, std::span<Key> keys) {
  Key* to = keys.data();
  std::span<Key> rest = keys.subspan(total);
  for (const auto& each : copies) {
    constexpr std::size_t step = 64 / sizeof(Key);
    const Run<u64> run = as_run(each);
    const auto is_before = [&](std::size_t i) {
      return static_cast<Key>(rest[i] - start) < run.key;
    };
    std::size_t count = 0;
    while (count + step < rest.size() && is_before(count + step)) count += step;
    count += core::count_while(std::min(step, rest.size() - count),
                               [&](std::size_t i) { return is_before(count + i); });
    to = std::copy(rest.data(), rest.data() + count, to);
    to = std::fill_n(to, run.count, static_cast<Key>(start + run.key));
    rest = rest.subspan(count);
  }
}

}  // namespace

void Resolver::load(const Piece& piece, Job& job) {
  surplus_.clear();
  surplus_total_ = 0;
  std::visit([&](const auto& form) { load_form(form, job); }, piece);
}

void Resolver::load_form(const Cells& cells, Job& /*job*/) {
  start_ = cells.start();
  const std::span<const u64> counters = cells.counters();
  if (counters.empty()) {
    loaded_ = Bitmap{cells.seen(), cells.again()};
    return;
  }
  const std::span<u64> keys = run_keys_.take(counters.size());
  const std::span<u64> counts = run_counts_.take(counters.size());
  std::size_t size = 0;
  for (std::size_t i = 0; i < counters.size(); ++i) {
    keys[size] = start_ + i;
    counts[size] = counters[i];
    size += counters[i] != 0;
  }
  loaded_ = Runs{keys.first(size), counts.first(size)};
}

template <class Key>
void Resolver::load_form(const Bag<Key>& bag, Job& job) {
  const std::optional<Bag<Key>> thinned = thin_out(bag, job);
  put_in_order(thinned ? *thinned : bag, job);
}

/// A key too rare to stand out among all the keys can still fill much of its own slice. Returns the
/// bag with the copies of such keys turned into surplus, if it has any.
template <class Key>
std::optional<Bag<Key>> Resolver::thin_out(const Bag<Key>& bag, Job& job) {
  const bool suits_cells = core::choose_method(bag.size, bag.range.reach, job.depth,
                                               job.tuning.limits) == job.cell_method();
  if (suits_cells || bag.size < job.tuning.thinned_keys) return std::nullopt;
  if (Sample<Key>::glance_at_repeats(bag.blocks) < telling_repeats) return std::nullopt;
  const Hot<Key> hot =
      Sample<Key>::front(bag.blocks, bag.size / keys_per_draw).hot(bag.size, job.tuning);
  if (hot.empty()) return std::nullopt;

  job.census.note_hot_keys();
  HotCounter<Key> counter(hot);
  Key* const kept = scratch<Key>().thinned.take(bag.size).data();
  Key* end = kept;
  for (std::size_t i = 0; i < bag.blocks.size(); ++i) {
    const Block<Key> others = counter.filter(bag.blocks, i);
    end = std::copy(others.begin(), others.end(), end);
  }
  Bag<Key> thinned{.range = bag.range, .upper = bag.upper, .surplus = bag.surplus};
  const std::vector<Key> copies = counter.settle(job.depth, thinned.surplus);
  end = std::copy(copies.begin(), copies.end(), end);
  for (const Block<Key> block : cut_into_blocks<Key>({kept, end})) thinned.add(block);
  return thinned;
}

template <class Key>
void Resolver::put_in_order(const Bag<Key>& bag, Job& job) {
  const auto method_for = [&](core::Range<Key> range) {
    const bool extras_fit = bag.size <= std::numeric_limits<u32>::max();
    return extras_fit ? core::choose_method(bag.size, range.reach, job.depth, job.tuning.limits)
                      : core::Method::plain_sort;
  };
  const auto range_of = [&](Blocks<Key> blocks) {
    return key_ops<Key>().bounds(blocks, bag.range.first).range(bag.range.first);
  };
  // The keys may huddle in a corner of their slice. One block is enough to rule that out.
  const bool may_huddle = method_for(range_of({bag.blocks.data(), 1})) != method_for(bag.range);
  const core::Range<Key> range = may_huddle ? range_of(bag.blocks) : bag.range;
  const core::Method method = method_for(range);
  job.census.note_piece(method);
  start_ = bag.upper + range.first;

  if (method == job.cell_method()) {
    Cells cells(start_, job.depth, zeroed_words(Cells::words_for(range.reach, job.depth)));
    pour(bag, range.first, cells);
    return load_form(cells, job);
  }
  if (method == core::Method::bitmap) {
    loaded_ = mark_with_extras(bag, range);
  } else {
    const std::span<Key> offsets = scratch<Key>().loaded.take(bag.size);
    key_ops<Key>().gather(bag.blocks, range.first, offsets.data());
    plain_sort<Key>(offsets, false, offsets.data(), scratch<Key>().derived);
    loaded_ = Sorted<Key>{offsets};
  }

  for (const auto [key, count] : bag.surplus) {
    surplus_.push_back({range.offset_of(key), count});
    surplus_total_ += count;
  }
  if (surplus_.empty()) return;
  if (bag.size + surplus_total_ > job.tuning.max_slice_keys ||
      surplus_.size() > bag.size / keys_per_merged_run) {
    return convert_to_runs();
  }
  std::sort(surplus_.begin(), surplus_.end(), [](auto a, auto b) { return a.key < b.key; });
}

template <class Key>
Bitmap Resolver::mark_with_extras(const Bag<Key>& bag, core::Range<Key> range) {
  const std::span<u64> seen = zeroed_words(Cells::words_for(range.reach, core::Depth::seen));
  u32* repeats = scratch<u32>().derived.take(bag.size).data();
  const std::size_t repeat_count =
      mark_ops<Key>().mark_and_list(bag.blocks, range.first, seen.data(), repeats);
  if (repeat_count <= bag.size / keys_per_listed_repeat) {
    plain_sort<u32>({repeats, repeat_count}, false, repeats, scratch<u32>().loaded);
    return {.seen = seen, .extra_total = repeat_count, .repeats = {repeats, repeat_count}};
  }

  const std::span<u32> extras = scratch<u32>().loaded.take(bag.size - repeat_count);
  std::fill(extras.begin(), extras.end(), 0);
  plane_ops().count_repeats(seen, {repeats, repeat_count}, ranks_.take(seen.size()).data(),
                            extras.data());
  return {seen, {}, extras, repeat_count};
}

std::span<u64> Resolver::zeroed_words(u64 count) {
  const std::span<u64> words = scratch<u64>().loaded.take(count);
  std::fill(words.begin(), words.end(), 0);
  return words;
}

Runs Resolver::to_runs(const Bitmap& bitmap) {
  const u64 size = plane_ops().count_bits(bitmap.seen);
  const Runs runs{run_keys_.take(size), run_counts_.take(size)};
  extract(bitmap.seen, start_, nullptr, runs.keys.data());
  if (!bitmap.again.empty()) {
    for (u64 i = 0; i < size; ++i) {
      const u64 offset = runs.keys[i] - start_;
      runs.counts[i] =
          (bitmap.again[core::word_of<u64>(offset)] & core::bit_of<u64>(offset)) != 0 ? 2 : 1;
    }
  } else if (bitmap.extras.empty()) {
    std::fill(runs.counts.begin(), runs.counts.end(), 1);
    for (const u32 offset : bitmap.repeats)
      ++runs.counts[core::count_while(size, [&](u64 i) { return runs.keys[i] - start_ < offset; })];
  } else {
    key_ops<u64>().restore_narrow(bitmap.extras, 1, runs.counts.data());
  }
  return runs;
}

template <class Offset>
Runs Resolver::to_runs(const Sorted<Offset>& sorted) {
  const std::span<u64> keys = run_keys_.take(sorted.offsets.size());
  const std::span<u64> counts = run_counts_.take(keys.size());
  restore_keys(sorted.offsets, start_, keys.data());
  const std::size_t size = count_runs<u64>(keys, keys.data(), counts.data());
  return {keys.first(size), counts.first(size)};
}

void Resolver::convert_to_runs() {
  const Runs runs = std::visit([&](const auto& form) { return to_runs(form); }, loaded_);
  for (const Run<u64>& extra : surplus_) {
    const auto is_before = [&](std::size_t i) { return runs.keys[i] - start_ < extra.key; };
    runs.counts[core::count_while(runs.keys.size(), is_before)] += extra.count;
  }
  surplus_.clear();
  surplus_total_ = 0;
  loaded_ = runs;
}

u64 Resolver::select(Selection selection) {
  if (selection == Selection::counts) convert_to_runs();
  return surplus_total_ +
         std::visit([&](const auto& form) { return select_from(form, selection); }, loaded_);
}

u64 Resolver::select_from(const Bitmap& bitmap, Selection selection) {
  Bitmap chosen = bitmap;
  if (!bitmap.again.empty()) {
    const std::span<u64> words = scratch<u64>().derived.take(bitmap.seen.size());
    for (std::size_t i = 0; i < words.size(); ++i) {
      words[i] = core::selected(selection, bitmap.seen[i], bitmap.again[i]);
    }
    chosen = {words};
  }
  result_ = chosen;
  return chosen.extra_total +
         (chosen.extras.empty() ? plane_ops().count_bits(chosen.seen) : chosen.extras.size());
}

template <class Offset>
u64 Resolver::select_from(const Sorted<Offset>& sorted, Selection selection) {
  Sorted<Offset> chosen = sorted;
  if (selection != Selection::all) {
    Offset* kept = scratch<Offset>().derived.take(sorted.offsets.size()).data();
    chosen.offsets = {kept, select_sorted(sorted.offsets, selection, kept)};
  }
  result_ = chosen;
  return chosen.offsets.size();
}

u64 Resolver::select_from(const Runs& runs, Selection selection) {
  result_ = runs;
  if (selection == Selection::counts || runs.keys.empty()) return runs.keys.size();
  std::partial_sum(runs.counts.begin(), runs.counts.end(), runs.counts.begin());
  return runs.counts.back();
}

std::pair<u64, u64> Resolver::outermost() const {
  const auto find = [&]<class Held>(const Held& form) -> std::pair<u64, u64> {
    if constexpr (std::is_same_v<Held, Bitmap>) {
      return {start_ + first_bit(form.seen), start_ + last_bit(form.seen)};
    } else if constexpr (std::is_same_v<Held, Runs>) {
      return {form.keys.front(), form.keys.back()};
    } else {
      return {start_ + form.offsets.front(), start_ + form.offsets.back()};
    }
  };
  return std::visit(find, result_);
}

template <class Key>
void Resolver::write(std::span<Key> keys, std::span<u64> counts) const {
  const auto start = static_cast<Key>(start_);
  const std::span<Key> held = keys.subspan(surplus_total_);
  if (const auto* bitmap = std::get_if<Bitmap>(&result_)) {
    const u32* extras = bitmap->extras.empty() ? nullptr : bitmap->extras.data();
    extract(bitmap->seen, start, extras, held.data() + bitmap->repeats.size());
    merge_copies(bitmap->repeats, bitmap->repeats.size(), start, held);
  } else if (const auto* narrow = std::get_if<Sorted<u32>>(&result_)) {
    restore_keys(narrow->offsets, start_, held.data());
  } else if (const auto* wide = std::get_if<Sorted<u64>>(&result_)) {
    restore_keys(wide->offsets, start_, held.data());
  } else {
    write_runs(0, held, counts);
  }
  merge_copies(surplus_, surplus_total_, start, keys);
}

template <class Key>
void Resolver::write_runs(u64 first, std::span<Key> keys, std::span<u64> counts) const {
  const Runs& runs = std::get<Runs>(result_);
  if (counts.empty()) {
    const auto run =
        std::upper_bound(runs.counts.begin(), runs.counts.end(), first) - runs.counts.begin();
    key_ops<Key>().expand_runs(runs.keys.data() + run, runs.counts.data() + run, first, keys);
  } else {
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = static_cast<Key>(runs.keys[first + i]);
    std::copy_n(runs.counts.data() + first, counts.size(), counts.begin());
  }
}

template void Resolver::write(std::span<u32>, std::span<u64>) const;
template void Resolver::write(std::span<u64>, std::span<u64>) const;
template void Resolver::write_runs(u64, std::span<u32>, std::span<u64>) const;
template void Resolver::write_runs(u64, std::span<u64>, std::span<u64>) const;

}  // namespace bitsieve::cpu
