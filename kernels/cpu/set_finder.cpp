#include "kernels/cpu/set_finder.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "kernels/support/threads.hpp"

namespace bitsieve::cpu {
namespace {

/// How many slices lie from the first to the last, the missing ones too.
u64 span_of(core::SetView set) {
  return static_cast<u64>((set.end() - 1)->number - set.begin()->number) + 1;
}

bool is_worth_flattening(const SetImage& image, u64 lookups) {
  const u64 words = span_of(image.view()) * core::set_slice_words;
  const u64 listed = std::min(image.size(), image.extent().bytes() / sizeof(u16));
  return words <= most_flat_words && words + listed <= flat_words_per_lookup * lookups;
}

FlatSet flatten(core::SetView set, Buffer<u64>& storage) {
  const i64 first = set.begin()->number;
  const std::span<u64> words = storage.take(span_of(set) * core::set_slice_words + 1);
  u64* written = words.data();
  for (const core::SetSlice& slice : set) {
    const core::Members members = set.members(slice);
    u64* const own = &words[static_cast<u64>(slice.number - first) * core::set_slice_words];
    u64* const end = own + core::set_slice_words;
    std::fill(written, core::is_list(members.size) ? end : own, 0);
    written = end;
    if (core::is_list(members.size)) {
      for_each_member(members,
                      [=](u16 low) { own[core::word_of<u64>(low)] |= core::bit_of<u64>(low); });
    } else if (core::is_full(members.size)) {
      std::fill(own, end, ~u64{0});
    } else {
      std::copy_n(members.bitmap(), core::set_slice_words, own);
    }
  }
  words.back() = 0;
  return {first, span_of(set), words.data()};
}

}  // namespace

void SetFinder::contains(const SetImage& image, Patterns keys, std::span<u8> found,
                         const SetTuning& tuning) {
  const core::SetView set = image.view();
  if (set.count == 0) return std::fill(found.begin(), found.end(), 0);
  const auto in_shares = [&](const auto& look_up) {
    for_each_share(found.size(), tuning.batch_keys, [&](u64 first, u64 count) {
      std::visit([&](auto all) { look_up(all.subspan(first, count), &found[first]); }, keys.keys);
    });
  };
  if (is_worth_flattening(image, found.size())) {
    Buffer<u64> storage;
    const FlatSet flat = flatten(set, storage);
    return in_shares([&]<class Key>(std::span<const Key> some, u8* answers) {
      lookup_ops<Key>().contains_flat(flat, some, keys.is_signed, answers);
    });
  }
  const std::array<u64, 2> whole{0, set.count};
  const SliceIndex index = is_indexed_for(set, found.size()) ? SliceIndex{shift_, starts_.data()}
                                                             : SliceIndex{63, whole.data()};
  in_shares([&]<class Key>(std::span<const Key> some, u8* answers) {
    lookup_ops<Key>().contains(set, index, some, keys.is_signed, answers);
  });
}

bool SetFinder::contains_one(core::SetView set, u64 key, bool is_signed) {
  const i64 number = core::slice_number(key, is_signed);
  if (set.count == 0 || number < set.begin()->number || number > (set.end() - 1)->number)
    return false;
  if (is_indexed_for(set, 1)) {
    const u64* const slot =
        starts_.data() + (static_cast<u64>(number - set.begin()->number) >> shift_);
    set = set.part(slot[0], slot[1]);
  }
  return set.find(number).contains(static_cast<u16>(key));
}

void SetFinder::forget() {
  is_indexed_ = false;
  lookups_ = 0;
  starts_ = {};
}

bool SetFinder::is_indexed_for(core::SetView set, u64 lookups) {
  if (is_indexed_.load(std::memory_order_acquire)) return true;
  constexpr u64 slices_per_search = 16;  // that can be indexed in the time of one
  if ((lookups_ += lookups) < set.count / slices_per_search) return false;
  const std::scoped_lock lock(mutex_);
  if (!is_indexed_) build_index(set);
  return true;
}

void SetFinder::build_index(core::SetView set) {
  const i64 first = set.begin()->number;
  const u64 reach = span_of(set) - 1;
  // A slot for every number needs no search at all, and is worth some room while it is cached.
  const u64 slots = std::max(set.count, std::min(8 * set.count, 2 * cached_set_slices));
  shift_ = static_cast<unsigned>(std::bit_width(reach / slots));
  u64* const starts = starts_.take((reach >> shift_) + 2).data();
  u64 slot = 0;
  for (u64 i = 0; i < set.count; ++i) {
    const u64 own = static_cast<u64>(set.slices[i].number - first) >> shift_;
    while (slot <= own) starts[slot++] = i;
  }
  starts[slot] = set.count;
  is_indexed_.store(true, std::memory_order_release);
}

}  // namespace bitsieve::cpu
