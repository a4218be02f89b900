#include "kernels/cpu/set_assembly.hpp"

#include <algorithm>

#include "kernels/cpu/simd/set_ops.hpp"

namespace bitsieve::cpu {

void SetAssembly::place(SetPart& part) {
  core::SetView view = part.image.view();
  u64 members = part.image.size();
  if (view.count > 0 && view.begin()->number == last_number_) {
    members -= overlaps_.emplace_back(copy_of(view.part(0, 1))).size();
    view = view.part(1, view.count);
  }
  if (view.count > 0) last_number_ = (view.end() - 1)->number;
  part.pasted = view;
  const SetExtent extent{view.count, part.image.extent().words};
  std::unique_lock lock(growth_, std::defer_lock);
  if (!whole_.has_room(extent)) lock.lock();
  part.place = whole_.extend(extent, members);
}

void SetAssembly::paste(SetPart& part) {
  const std::shared_lock lock(growth_);
  std::copy_n(part.pasted.pool, part.image.extent().words, whole_.pool() + part.place.words);
  const auto moved = static_cast<u32>(part.place.words / core::granule_words);
  std::transform(part.pasted.begin(), part.pasted.end(), whole_.slices() + part.place.slices,
                 [=](core::SetSlice slice) {
                   slice.granule += slice.size > core::max_inline ? moved : 0;
                   return slice;
                 });
  part.image.clear();
}

SetImage SetAssembly::finish() {
  for (const SetImage& overlap : overlaps_)
    update_in_place(whole_, SetOperation::set_or, overlap.view());
  // The overlaps were pasted as well, and there can be many of them in a narrow range.
  if (overlaps_.size() > whole_.extent().slices / 8) return copy_of(whole_.view());
  whole_.trim();
  return std::move(whole_);
}

void update_in_place(SetImage& set, SetOperation operation, core::SetView other) {
  const core::SetView view = set.view();
  std::vector<u64> positions;
  SetImage changed;
  u64 at = 0;
  for (u64 i = 0; i < other.count; ++i) {
    const i64 number = other.slices[i].number;
    at += view.part(at, view.count).count_before(number);
    const bool shared = at < view.count && view.slices[at].number == number;
    if (shared) positions.push_back(at);
    set_ops().combine(operation, view.part(at, at + shared), other.part(i, i + 1), changed);
  }
  set.replace(positions, changed.view());
}

}  // namespace bitsieve::cpu
