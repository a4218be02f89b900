#include "kernels/cpu/bloom_layer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "kernels/cpu/simd/bloom_ops.hpp"
#include "kernels/support/threads.hpp"

namespace bitsieve::cpu {
namespace {

template <class Key>
using Probe = void (*)(BloomView, std::span<const Key>, u8* answers);

/// A batch of keys in the order of the filter's parts, and otherwise in their own. Each part then
/// stays in one core's cache while its keys are probed, and no two threads share a sector.
template <class Key>
class GroupedKeys {
 public:
  GroupedKeys(BloomView filter, std::size_t share_keys)
      : filter_(filter),
        shift_(static_cast<unsigned>(std::bit_width((filter.shape.slices - 1) / bloom_parts))),
        share_keys_(share_keys) {}

  void assign(std::span<const Key> keys) {
    const BloomOps<Key>& ops = bloom_ops<Key>();
    size_ = keys.size();
    parts_.take(size_);
    grouped_.take(size_);
    starts_.assign(std::min<u64>(thread_count(), core::divide_up(size_, share_keys_)), {});
    for_each_thread([&](Cursors& counts, std::size_t first, std::size_t size) {
      ops.find_parts(filter_.shape, shift_, keys.subspan(first, size), parts_.data() + first,
                     counts.data());
    });
    u32 start = 0;
    for (std::size_t part = 0; part < bloom_parts; ++part) {
      for (Cursors& share : starts_) start += std::exchange(share[part], start);
    }
    for_each_thread([&](Cursors cursors, std::size_t first, std::size_t size) {
      ops.deal(keys.subspan(first, size), parts_.data() + first, cursors.data(), grouped_.data());
    });
  }

  /// Probes part by part, and puts the answers, if any are wanted, back in the keys' order.
  void probe(Probe<Key> work, u8* answers) {
    u8* const grouped_answers = answers == nullptr ? nullptr : answers_.take(size_).data();
    for_each_share(bloom_parts, 1, [&](u64 part, u64 /*count*/) {
      const std::size_t first = starts_[0][part];
      const std::size_t end = part + 1 < bloom_parts ? starts_[0][part + 1] : size_;
      work(filter_, {grouped_.data() + first, end - first},
           answers == nullptr ? nullptr : grouped_answers + first);
    });
    if (answers == nullptr) return;
    for_each_thread([&](Cursors cursors, std::size_t first, std::size_t size) {
      const u8* part = parts_.data() + first;
#pragma GCC unroll 8
      for (u8& answer : std::span(answers + first, size))
        answer = grouped_answers[cursors[*part++]++];
    });
  }

 private:
  using Cursors = std::array<u32, bloom_parts>;

  template <class Work>
  void for_each_thread(const Work& work) {
    for_each_share(starts_.size(), 1, [&](u64 share, u64 /*count*/) {
      const std::size_t first = size_ * share / starts_.size();
      work(starts_[share], first, size_ * (share + 1) / starts_.size() - first);
    });
  }

  BloomView filter_;
  unsigned shift_;  ///< from a slice's number to its part's
  std::size_t share_keys_;
  std::size_t size_ = 0;
  std::vector<Cursors> starts_;  ///< where each thread's share of each part starts
  Buffer<u8> parts_;
  Buffer<Key> grouped_;
  Buffer<u8> answers_;
};

class CpuBloomLayer final : public BloomLayer {
 public:
  CpuBloomLayer(core::BloomShape shape, Buffer<core::Sector> sectors, const Tuning& tuning)
      : storage_(std::move(sectors)), view_{shape, storage_.data()}, tuning_(tuning) {}

  void add(FilterKeys keys) override { add_new(keys, {}); }

  void add_new(FilterKeys keys, std::span<u8> fresh) override {
    std::visit([&](auto span) { insert(span, fresh.empty() ? nullptr : fresh.data()); }, keys);
  }

  void contains(FilterKeys keys, std::span<u8> found) const override {
    const auto look_up = [&]<class Key>(std::span<const Key> all) {
      if (view_.shape.bytes() > tuning_.grouped_lookup_bytes && is_thorough(all.size(), 1))
        return probe_grouped(bloom_ops<Key>().contains, all, found.data());
      for_each_share(all.size(), tuning_.bloom_share_keys, [&](u64 first, u64 count) {
        bloom_ops<Key>().contains(view_, all.subspan(first, count), found.data() + first);
      });
    };
    std::visit(look_up, keys);
  }

  [[nodiscard]] bool contains_one(core::Hash key) const override {
    return contains_one_(view_, key);
  }

  std::span<const core::Sector> sectors() override {
    return {view_.sectors, view_.shape.sectors()};
  }

 private:
  /// Whether a batch probes each sector several times.
  [[nodiscard]] bool is_thorough(u64 keys, u32 probes) const {
    return std::min(keys, tuning_.bloom_batch_keys) * probes >= 4 * view_.shape.sectors();
  }

  /// Grouping lets threads share the adding. On one thread it pays only beyond the cache.
  [[nodiscard]] bool worth_grouping(std::size_t keys) const {
    const core::BloomShape shape = view_.shape;
    const bool can_share = keys > tuning_.bloom_share_keys && shape.slices > 1;
    if (can_share && keys * (thread_count() - 1) >= tuning_.shared_add_keys) return true;
    return shape.bytes() > tuning_.cached_filter_bytes && is_thorough(keys, shape.probes);
  }

  template <class Key>
  void insert(std::span<const Key> keys, u8* fresh) {
    if (worth_grouping(keys.size())) return probe_grouped(bloom_ops<Key>().add, keys, fresh);
    for (std::size_t at = 0; at < keys.size(); at += tuning_.bloom_share_keys) {
      if (at > 0) check_interrupt();
      bloom_ops<Key>().add(view_,
                           keys.subspan(at, std::min(tuning_.bloom_share_keys, keys.size() - at)),
                           fresh == nullptr ? nullptr : fresh + at);
    }
  }

  template <class Key>
  void probe_grouped(Probe<Key> work, std::span<const Key> keys, u8* answers) const {
    GroupedKeys<Key> grouped(view_, tuning_.bloom_share_keys);
    const std::size_t batch =
        core::divide_up(keys.size(), core::divide_up(keys.size(), tuning_.bloom_batch_keys));
    for (std::size_t at = 0; at < keys.size(); at += batch) {
      grouped.assign(keys.subspan(at, std::min(batch, keys.size() - at)));
      grouped.probe(work, answers == nullptr ? nullptr : answers + at);
    }
  }

  Buffer<core::Sector> storage_;
  BloomView view_;
  Tuning tuning_;
  bool (*contains_one_)(BloomView, core::Hash) = bloom_ops<core::Hash>().contains_one;
};

}  // namespace

std::unique_ptr<BloomLayer> make_bloom_layer(core::BloomShape shape, Buffer<core::Sector> sectors,
                                             const Tuning& tuning) {
  return std::make_unique<CpuBloomLayer>(shape, std::move(sectors), tuning);
}

}  // namespace bitsieve::cpu
