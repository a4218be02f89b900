#include "kernels/set_image.hpp"

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include "kernels/support/bits.hpp"

namespace bitsieve {
namespace {

constexpr std::size_t readable_slack_bytes = 128;
constexpr u64 max_pool_words = (u64{1} << 32) * core::granule_words - core::set_slice_words;

template <class T, Use For>
void enlarge(Buffer<T, For>& buffer, u64 used, u64 room) {
  Buffer<T, For> larger(room + readable_slack_bytes / sizeof(T));
  std::copy_n(buffer.data(), used, larger.data());
  buffer = std::move(larger);
}

bool by_number(const core::SetSlice& a, const core::SetSlice& b) {
  return a.number < b.number;
}

}  // namespace

void check_pool_size(u64 words) {
  if (words > max_pool_words) throw Error("a set cannot take more than 128 GiB");
}

void SetImage::grow(SetExtent more) {
  if (const u64 needed = used_.slices + more.slices; needed > room_.slices) {
    const u64 room = std::max(needed, 2 * room_.slices);
    enlarge(slices_, used_.slices, room);
    room_.slices = room;
  }
  if (const u64 needed = used_.words + more.words; needed > room_.words) {
    check_pool_size(needed);
    const u64 room = std::clamp(2 * room_.words, needed, max_pool_words);
    enlarge(pool_, used_.words, room);
    room_.words = room;
  }
}

SetExtent SetImage::extend(SetExtent more, u64 members) {
  reserve(more);
  size_ += members;
  return std::exchange(used_, {used_.slices + more.slices, used_.words + more.words});
}

void SetImage::replace(std::span<const u64> positions, core::SetView others) {
  // With the room taken first, a failure leaves the set as it was.
  SetExtent needed{others.count};
  for (const core::SetSlice& other : others) needed.words += core::pooled_words(other.size);
  reserve(needed);

  const u64 old_count = used_.slices;
  const core::SetSlice* next = others.begin();
  const auto append_next = [&] {
    append(next->number, others.members(*next));
    ++next;
  };
  u64 first_gap = old_count;
  for (const u64 position : positions) {
    core::SetSlice& slice = slices_.data()[position];
    while (next != others.end() && next->number < slice.number) append_next();
    const bool stays = next != others.end() && next->number == slice.number;
    const core::Members members = stays ? others.members(*next++) : core::Members{};
    const u32 old_words = core::pooled_words(slice.size);
    const u32 words = core::pooled_words(members.size);
    size_ += u64{members.size} - slice.size;
    slice.size = members.size;
    const bool fits = words > 0 && words <= old_words;
    dead_words_ += old_words - (fits ? words : 0);
    if (!stays) {
      first_gap = std::min(first_gap, position);
    } else {
      fits ? fill(slice, members) : store(slice.number, members, slice);
    }
  }
  while (next != others.end()) append_next();

  core::SetSlice* const first = slices_.data();
  core::SetSlice* end = first + used_.slices;
  const u64 added = used_.slices - old_count;
  end = std::remove_if(first + first_gap, end, [](const auto& slice) { return slice.size == 0; });
  std::inplace_merge(first, end - added, end, by_number);
  used_.slices = static_cast<u64>(end - first);
}

void SetImage::clear() {
  used_ = {};
  dead_words_ = 0;
  size_ = 0;
}

void SetImage::trim() {
  constexpr u64 negligible_bytes = 1024;
  const u64 live = used_.bytes() - dead_words_ * sizeof(u64);
  // Pages that were never touched take no memory, unless an earlier owner touched them.
  const u64 held = std::min(room_.bytes(), used_.bytes() + largest_reused_bytes);
  if (held <= 4 * live + negligible_bytes) return;
  try {
    *this = copy_of(view());
  } catch (const std::bad_alloc&) {
    return;  // the change that came before has been made, and must not look as if it had failed
  }
}

SetImage copy_of(core::SetView set) {
  SetExtent extent{set.count};
  for (const core::SetSlice& slice : set) extent.words += core::pooled_words(slice.size);
  SetImage copy;
  copy.reserve(extent);
  for (const core::SetSlice& slice : set) copy.append(slice.number, set.members(slice));
  return copy;
}

u16 least_of(core::Members members) {
  if (core::is_list(members.size)) return members.list()[0];
  return core::is_full(members.size) ? 0 : first_bit({members.bitmap(), core::set_slice_words});
}

u16 greatest_of(core::Members members) {
  if (core::is_list(members.size)) return members.list()[members.size - 1];
  return core::is_full(members.size) ? 0xffff : last_bit({members.bitmap(), core::set_slice_words});
}

SetImage SetPacker::finish() {
  close_slice();
  return std::move(image_);
}

void SetPacker::close_slice() {
  const u32 size = std::exchange(size_, 0);
  if (core::is_list(size)) return image_.append(number_, {size, lows_.data()});
  std::array<u64, core::set_slice_words> bitmap{};
  for (const u16 low : std::span(lows_).first(size))
    bitmap[core::word_of<u64>(low)] |= core::bit_of<u64>(low);
  image_.append(number_, {size, bitmap.data()});
}

}  // namespace bitsieve
