#include "kernels/cpu/partition.hpp"

#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <array>
#include <functional>
#include <mutex>
#include <optional>

#include "kernels/cpu/hot_counter.hpp"
#include "kernels/cpu/simd/scatter.hpp"
#include "kernels/support/threads.hpp"

namespace bitsieve::cpu {
namespace {

template <class Stored>
struct Slice {
  std::mutex mutex;
  Bag<Stored> bag;
  std::optional<Cells> cells;
};

template <class Key, class Stored>
class SlicedKeys final : public Partition<Key> {
 public:
  SlicedKeys(const Layout<Key>& layout, Folding folding, Job& job)
      : layout_(layout),
        job_(job),
        slices_(layout.window.slices),
        lanes_(std::cref(layout_), std::ref(job.pool)) {
    const auto reach = static_cast<Stored>((u64{1} << layout.window.shift) - 1);
    for (u32 i = 0; i < slices_.size(); ++i) {
      const Key start = layout.window.slice_start(i);
      slices_[i].bag.range = {static_cast<Stored>(start), reach};
      slices_[i].bag.upper = start - static_cast<Stored>(start);
    }
    if (folding == Folding::when_smaller && reach < job.tuning.limits.bitmap_values) {
      // A folded slice needs its cells and a list as well. Bitmaps fold early so that the sum stays
      // near their own size; counters are large, and must not outweigh the list that they replace.
      const u64 cell_bytes = Cells::words_for(reach, job.depth) * sizeof(u64);
      fold_keys_ = cell_bytes / sizeof(Stored) / (job.depth == core::Depth::count ? 1 : 2);
    }
    job.census.note_partition();
    if (!layout.hot.empty()) job.census.note_hot_keys();
  }

  void add(Blocks<Key> keys) override {
    Lane& lane = lanes_.local();
    if (layout_.hot.empty()) {
      lane.scatter.add(keys);
    } else {
      for (std::size_t i = 0; i < keys.size(); ++i) {
        const Block<Key> others = lane.hot.filter(keys, i);
        lane.scatter.add({&others, 1});
      }
    }
    hand_over(lane);
  }

  std::vector<Piece> close(const Bag<Key>& whole) override {
    std::vector<Run<Key>> surplus = whole.surplus;
    for (Lane& lane : lanes_) {
      lane.scatter.add(cut_into_blocks<Key>(lane.hot.settle(job_.depth, surplus)));
      lane.scatter.finish();
      hand_over(lane);
    }

    // Strays sort before or after the window, unless the order starts inside the window.
    const Window<Key>& window = layout_.window;
    const core::Range<Key> order = whole.range;
    const auto side_of = [&](Key key) {
      return order.offset_of(key) > order.offset_of(window.base);
    };
    std::array<Bag<Key>, 2> strays = gather_strays(whole, side_of);
    for (const auto [key, count] : surplus) {
      if (const Key slice = window.slice_of(key); slice < window.slices) {
        slices_[slice].bag.surplus.push_back({static_cast<Stored>(key), count});
      } else {
        strays.at(side_of(key)).surplus.push_back({key, count});
      }
    }
    constexpr u64 share_slices = 16;
    for_each_share(slices_.size(), share_slices, [&](u64 start, u64 count) {
      for (Slice<Stored>& slice : std::span(slices_).subspan(start, count)) {
        slice.bag.upper += whole.upper;
        if (slice.cells) fold(slice);
      }
    });

    std::vector<Piece> pieces;
    const auto first = static_cast<u32>(std::min<Key>(window.slice_of(order.first), window.slices));
    append_slices(first, window.slices, pieces);
    if (strays[0].size > 0) pieces.emplace_back(std::move(strays[0]));
    append_slices(0, first, pieces);
    if (strays[1].size > 0) pieces.emplace_back(std::move(strays[1]));
    return pieces;
  }

 private:
  struct Lane {
    Lane(const Layout<Key>& layout, BlockPool& pool)
        : scatter(layout.window, pool), hot(layout.hot) {}
    Scatter<Key, Stored> scatter;
    HotCounter<Key> hot;
  };

  void hand_over(Lane& lane) {
    for (const auto& [index, block] : lane.scatter.take_filled()) {
      Slice<Stored>& slice = slices_[index];
      const std::scoped_lock lock(slice.mutex);
      slice.bag.add(block);
      if (slice.bag.size >= fold_keys_) fold(slice);
    }
  }

  void fold(Slice<Stored>& slice) {
    Bag<Stored>& bag = slice.bag;
    if (!slice.cells) {
      const std::span<u64> words =
          job_.pool.try_allocate_words(Cells::words_for(bag.range.reach, job_.depth));
      if (words.empty()) return;
      slice.cells.emplace(bag.upper + bag.range.first, job_.depth, words);
      job_.census.note_piece(job_.cell_method());
    }
    pour(bag, bag.range.first, *slice.cells);
    job_.pool.release<Stored>(bag.blocks);
    bag.blocks.clear();
    bag.size = 0;
  }

  template <class SideOf>
  std::array<Bag<Key>, 2> gather_strays(const Bag<Key>& whole, const SideOf& side_of) {
    const Bag<Key> empty{.range = whole.range, .upper = whole.upper};
    std::array<Bag<Key>, 2> sides{empty, empty};
    BlockStock stock(job_.pool);
    for (const Lane& lane : lanes_) {
      for (const Block<Key>& block : lane.scatter.strays()) {
        for (const Key key : block) {
          Bag<Key>& side = sides[side_of(key)];
          append_key(side.blocks, key, stock);
          ++side.size;
        }
        job_.pool.release<Key>({&block, 1});
      }
    }
    stock.give_back();
    return sides;
  }

  void append_slices(u32 first, u32 end, std::vector<Piece>& pieces) {
    for (u32 i = first; i < end; ++i) {
      Slice<Stored>& slice = slices_[i];
      if (slice.cells) {
        pieces.emplace_back(*slice.cells);
      } else if (slice.bag.size > 0) {
        pieces.emplace_back(std::move(slice.bag));
      }
    }
  }

  Layout<Key> layout_;
  Job& job_;
  u64 fold_keys_ = ~u64{0};
  std::vector<Slice<Stored>> slices_;
  tbb::enumerable_thread_specific<Lane> lanes_;
};

}  // namespace

template <class Key>
std::unique_ptr<Partition<Key>> make_partition(const Layout<Key>& layout, Folding folding,
                                               Job& job) {
  if (layout.window.shift <= 32)
    return std::make_unique<SlicedKeys<Key, u32>>(layout, folding, job);
  return std::make_unique<SlicedKeys<Key, Key>>(layout, folding, job);
}

template std::unique_ptr<Partition<u32>> make_partition(const Layout<u32>&, Folding, Job&);
template std::unique_ptr<Partition<u64>> make_partition(const Layout<u64>&, Folding, Job&);

}  // namespace bitsieve::cpu
