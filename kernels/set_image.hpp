// A sliced bitmap in host memory: the CPU's sets, and the form in which sets travel between
// backends and files.
#pragma once

#include <bit>
#include <cstring>
#include <span>
#include <vector>

#include "kernels/core/set.hpp"
#include "kernels/support/buffer.hpp"

namespace bitsieve {

/// An amount of directory and pool.
struct SetExtent {
  u64 slices = 0;
  u64 words = 0;

  SetExtent& operator+=(SetExtent more) {
    return *this = {slices + more.slices, words + more.words};
  }
  [[nodiscard]] u64 bytes() const { return slices * sizeof(core::SetSlice) + words * sizeof(u64); }
};

/// Throws if a slice could not address a pool of this size.
void check_pool_size(u64 words);

/// Reading a whole vector from the start of any list, or from within it, stays inside its memory.
class SetImage {
 public:
  [[nodiscard]] core::SetView view() const { return {slices_.data(), used_.slices, pool_.data()}; }
  [[nodiscard]] u64 size() const { return size_; }
  [[nodiscard]] SetExtent extent() const { return used_; }

  [[nodiscard]] bool has_room(SetExtent more) const {
    return used_.slices + more.slices <= room_.slices && used_.words + more.words <= room_.words;
  }
  void reserve(SetExtent more) {
    if (!has_room(more)) grow(more);
  }

  /// Adds a slice above all the others, unless it is empty. Lists are read in whole granules.
  void append(i64 number, core::Members members) {
    if (members.size == 0) return;
    reserve({1, core::pooled_words(members.size)});
    store(number, members, slices_.data()[used_.slices++]);
    size_ += members.size;
  }

  /// Where the next slice will lie. A bitmap that is written there need not be copied.
  u64* next_bitmap() {
    reserve({1, core::set_slice_words});
    return pool_.data() + used_.words;
  }

  /// Appends slices that the caller fills in afterwards, and returns where they start.
  SetExtent extend(SetExtent more, u64 members);
  [[nodiscard]] core::SetSlice* slices() { return slices_.data(); }
  [[nodiscard]] u64* pool() { return pool_.data(); }

  /// Takes out the slices at these ascending positions, and puts those of `others` in.
  void replace(std::span<const u64> positions, core::SetView others);

  /// Keeps the memory.
  void clear();
  /// Gives memory back if most of it is unused.
  void trim();

 private:
  void grow(SetExtent more);

  void store(i64 number, core::Members members, core::SetSlice& slice) {
    slice = {number, members.size, {static_cast<u32>(used_.words / core::granule_words)}};
    used_.words += core::pooled_words(members.size);
    fill(slice, members);
  }

  void fill(core::SetSlice& slice, core::Members members) {
    const u32 words = core::pooled_words(members.size);
    u64* const place = pool_.data() + u64{slice.granule} * core::granule_words;
    if (members.size <= core::max_inline) {
      std::memcpy(slice.few, members.data, sizeof(slice.few));
    } else if (words == core::granule_words) {  // a fixed size spares short lists the call
      std::memcpy(place, members.data, core::granule_words * sizeof(u64));
    } else if (words > 0 && place != members.data) {
      std::memcpy(place, members.data, words * sizeof(u64));
    }
  }

  Buffer<core::SetSlice, Use::small_too> slices_;
  Buffer<u64, Use::small_too> pool_;
  SetExtent room_;
  SetExtent used_;
  u64 dead_words_ = 0;  ///< of those used
  u64 size_ = 0;
};

SetImage copy_of(core::SetView set);

/// Calls `visit(low)` for each member, ascending.
template <class Visit>
void for_each_member(core::Members members, const Visit& visit) {
  if (core::is_list(members.size)) {
    for (const u16 low : std::span(members.list(), members.size)) visit(low);
    return;
  }
  for (u32 i = 0; i < core::set_slice_words; ++i) {
    for (u64 word = members.word(i); word != 0; word &= word - 1)
      visit(static_cast<u16>(i * core::word_bits<u64> + std::countr_zero(word)));
  }
}

// Of a slice that is not empty.
u16 least_of(core::Members members);
u16 greatest_of(core::Members members);

/// Some slices of a set, and how many members they have.
struct SetStretch {
  core::SetView slices;
  u64 size = 0;

  /// Takes slices off the front of `rest` until they have so many members; false if there are none.
  bool take(core::SetView& rest, u64 members) {
    u64 count = 0;
    for (size = 0; count < rest.count && size < members; ++count) size += rest.slices[count].size;
    slices = rest.part(0, count);
    rest = rest.part(count, rest.count);
    return count > 0;
  }
};

/// Builds an image from ascending, distinct members, one at a time.
class SetPacker {
 public:
  void add(i64 number, u16 low) {
    if (number != number_) close_slice();
    number_ = number;
    lows_[size_++] = low;
  }
  /// The slices so far, but for the last, which may still grow.
  [[nodiscard]] SetImage& closed() { return image_; }
  SetImage finish();

 private:
  void close_slice();

  SetImage image_;
  i64 number_ = 0;
  std::vector<u16> lows_ = std::vector<u16>(core::set_slice_values);
  u32 size_ = 0;
};

}  // namespace bitsieve
