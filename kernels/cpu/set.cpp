#include "kernels/cpu/set.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <limits>
#include <utility>

#include "kernels/cpu/set_assembly.hpp"
#include "kernels/cpu/set_finder.hpp"
#include "kernels/cpu/simd/set_ops.hpp"
#include "kernels/delivery.hpp"

namespace bitsieve::cpu {
namespace {

using core::SetView;

/// Two sets, handed out in stretches that cover the same slice numbers.
class Stretches {
 public:
  struct Pair {
    SetView first;
    SetView second;
  };

  /// The first set is always measured, and the second only if all of it must be read.
  Stretches(Pair sets, bool reads_second, u64 bytes)
      : rest_(sets),
        reads_second_(reads_second),
        bytes_(bytes),
        ends_{end_of(sets.first), reads_second ? end_of(sets.second) : beyond} {}

  bool take(Pair& next) {
    if (rest_.first.count == 0 && (rest_.second.count == 0 || !reads_second_)) return false;
    const i64 end = std::min(ends_[0], ends_[1]);
    next = {cut(rest_.first, end), cut(rest_.second, end)};
    if (ends_[0] == end) ends_[0] = end_of(rest_.first);
    if (ends_[1] == end) ends_[1] = end_of(rest_.second);
    return true;
  }

 private:
  static constexpr i64 beyond = std::numeric_limits<i64>::max();

  [[nodiscard]] i64 end_of(SetView set) const {
    u64 bytes = 0;
    for (const core::SetSlice& slice : set) {
      if (bytes >= bytes_) return slice.number;
      bytes += sizeof(slice) + std::min(slice.size, core::max_listed) * sizeof(u16);
    }
    return beyond;
  }

  static SetView cut(SetView& set, i64 end) {
    const u64 count = set.count_before(end);
    return std::exchange(set, set.part(count, set.count)).part(0, count);
  }

  Pair rest_;
  bool reads_second_;
  u64 bytes_;
  std::array<i64, 2> ends_;  ///< where each set's next stretch would end
};

class CpuSet final : public Set {
 public:
  CpuSet(SetImage image, const SetTuning& tuning) : image_(std::move(image)), tuning_(tuning) {}

  [[nodiscard]] SetFacts facts() const override { return facts_of(image_); }
  [[nodiscard]] SetView view() const override { return image_.view(); }

  void contains(Patterns keys, std::span<u8> found) const override {
    finder_.contains(image_, keys, found, tuning_);
  }

  [[nodiscard]] bool contains_one(u64 key, bool is_signed) const override {
    return finder_.contains_one(view(), key, is_signed);
  }

  [[nodiscard]] std::unique_ptr<Set> combine(SetOperation operation,
                                             const Set& other) const override {
    const SetExtent own = image_.extent();
    const SetExtent others = other.facts().extent;
    if (operation == SetOperation::set_and && others.bytes() < own.bytes())
      return combine(operation, {other.view(), view()}, others);
    SetExtent expected = own;
    if (core::keeps_second(operation)) expected += others;
    return combine(operation, {view(), other.view()}, expected);
  }

  [[nodiscard]] u64 count_common(const Set& other) const override {
    const SetExtent others = other.facts().extent;
    const bool is_smaller = image_.extent().bytes() <= others.bytes();
    const auto sets =
        is_smaller ? Stretches::Pair{view(), other.view()} : Stretches::Pair{other.view(), view()};
    if (is_for_one_thread(is_smaller ? image_.extent() : others))
      return set_ops().count_common(sets.first, sets.second);
    Stretches stretches(sets, false, tuning_.part_bytes);
    std::atomic<u64> count = 0;
    run_pipeline<Stretches::Pair>([&](Stretches::Pair& pair) { return stretches.take(pair); },
                                  in_parallel([&](const Stretches::Pair& pair) {
                                    count += set_ops().count_common(pair.first, pair.second);
                                  }));
    return count;
  }

  bool try_update(SetOperation operation, const Set& other) override {
    constexpr u64 most_touched = 8;  // one slice in so many
    if (!core::keeps_first(operation) ||
        other.facts().extent.slices * most_touched > image_.extent().slices)
      return false;
    update_in_place(image_, operation, other.view());
    finder_.forget();
    image_.trim();
    return true;
  }

  void write(Sink& sink) const override { write_members(view(), false, sink, tuning_); }

  void copy_to(PatternRoom out) const override {
    const auto copy = [&]<class Key>(std::span<Key> keys) {
      if (keys.size() <= tuning_.batch_keys) return pack_ops<Key>().unpack(view(), keys.data());
      struct Item : SetStretch {
        Key* out = nullptr;
      };
      SetView rest = view();
      Key* next = keys.data();
      const auto take = [&](Item& item) {
        const bool taken = item.take(rest, tuning_.batch_keys);
        item.out = std::exchange(next, next + item.size);
        return taken;
      };
      run_pipeline<Item>(take, in_parallel([](const Item& item) {
                           pack_ops<Key>().unpack(item.slices, item.out);
                         }));
    };
    std::visit(copy, out);
  }

 private:
  [[nodiscard]] bool is_for_one_thread(SetExtent read) const {
    const bool mostly_bitmaps = read.words >= read.slices * (core::set_slice_words * 3 / 4);
    return read.bytes() <= tuning_.part_bytes * (mostly_bitmaps ? bitmap_parts_alone : 1) ||
           thread_count() == 1;
  }

  [[nodiscard]] std::unique_ptr<Set> combine(SetOperation operation, Stretches::Pair sets,
                                             SetExtent expected) const {
    SetImage result;
    if (is_for_one_thread(expected)) {
      // An intersection is usually far smaller than it could be, and a small one is cheap to move.
      if (operation != SetOperation::set_and || expected.bytes() > tuning_.part_bytes)
        result.reserve(expected);
      set_ops().combine(operation, sets.first, sets.second, result);
      result.trim();
    } else {
      struct Item : SetPart, Stretches::Pair {};
      Stretches stretches(sets, core::keeps_second(operation), tuning_.part_bytes);
      SetAssembly assembly(expected);
      run_pipeline<Item>([&](Item& item) { return stretches.take(item); },
                         in_parallel([&](Item& item) {
                           set_ops().combine(operation, item.first, item.second, item.image);
                         }),
                         assembly.placing(), assembly.pasting());
      result = assembly.finish();
    }
    return std::make_unique<CpuSet>(std::move(result), tuning_);
  }

  SetImage image_;
  SetTuning tuning_;
  mutable SetFinder finder_;
};

}  // namespace

std::unique_ptr<Set> make_set(SetImage image, const Tuning& tuning) {
  return std::make_unique<CpuSet>(std::move(image), tuning.sets);
}

void write_members(SetView set, bool is_signed, Sink& sink, const SetTuning& tuning) {
  struct Item : SetStretch {
    Parcel parcel;
  };
  const auto pack = [&](Item& item) {
    item.parcel.pack(
        item.size, {Selection::distinct, is_signed}, sink,
        [&](auto keys, auto /*counts*/) { pack_ops<u64>().unpack(item.slices, keys.data()); });
  };
  run_pipeline<Item>([&](Item& item) { return item.take(set, tuning.batch_keys); },
                     in_parallel(pack), in_order([&](Item& item) { item.parcel.send(sink); }));
}

}  // namespace bitsieve::cpu
