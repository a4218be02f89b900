// Parallel work whose results keep their order.
#pragma once

#include <oneapi/tbb/parallel_pipeline.h>

#include <deque>
#include <mutex>
#include <vector>

#include "kernels/support/threads.hpp"

namespace bitsieve {

namespace pipeline_detail {

/// A small job ends within so many items, and then never pays for starting threads.
inline constexpr unsigned items_before_pool = 5;

template <tbb::filter_mode Mode, class Work>
struct Stage {
  Work work;

  template <class Item>
  [[nodiscard]] auto filter() const {
    return tbb::make_filter<Item*, Item*>(Mode, [this](Item* item) {
      check_interrupt();
      work(*item);
      return item;
    });
  }
};

/// Hands out the item that came back last, because its buffers are still in this core's cache.
template <class Item>
class Recycler {
 public:
  Item* take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return &items_.emplace_back();
    Item* item = idle_.back();
    idle_.pop_back();
    return item;
  }

  void give_back(Item* item) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(item);
  }

 private:
  std::mutex mutex_;
  std::deque<Item> items_;
  std::vector<Item*> idle_;
};

}  // namespace pipeline_detail

/// Spare items let a thread run ahead of one that is held up in an ordered stage.
constexpr unsigned live_items(unsigned threads) {
  return threads == 1 ? 1 : 2 * threads;
}

template <class Work>
auto in_parallel(Work work) {
  return pipeline_detail::Stage<tbb::filter_mode::parallel, Work>{work};
}

template <class Work>
auto in_order(Work work) {
  return pipeline_detail::Stage<tbb::filter_mode::serial_in_order, Work>{work};
}

/// Passes items through the stages for as long as `load` fills one and returns true. Items are
/// reused, so their buffers are allocated once.
template <class Item, class Load, class... Stages>
void run_pipeline(Load load, const Stages&... stages) {
  const unsigned threads = thread_count();
  if (threads == 1 || !has_pool_started) {
    Item item;
    for (unsigned done = 0; threads == 1 || done < pipeline_detail::items_before_pool; ++done) {
      if (!load(item)) return;
      (stages.work(item), ...);
      check_interrupt();
    }
  }
  pipeline_detail::Recycler<Item> items;
  const auto source = tbb::make_filter<void, Item*>(tbb::filter_mode::serial_in_order,
                                                    [&](tbb::flow_control& flow) {
                                                      Item* item = items.take();
                                                      if (!load(*item)) flow.stop();
                                                      return item;
                                                    });
  const auto sink = tbb::make_filter<Item*, void>(tbb::filter_mode::parallel,
                                                  [&](Item* item) { items.give_back(item); });
  run_apart([&](auto& context) {
    tbb::parallel_pipeline(live_items(threads),
                           (source & ... & stages.template filter<Item>()) & sink, context);
  });
}

}  // namespace bitsieve
