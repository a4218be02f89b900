#include "kernels/cpu/simd/scatter.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <utility>

#include "kernels/support/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/scatter.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/blocks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::cpu::HWY_NAMESPACE {
namespace {

template <class Key, class Stored>
HWY_NOINLINE void flush_line(Scatter<Key, Stored>& scatter, u32 slice, const Stored* line) {
  const hn::ScalableTag<Stored> d;
  Stored* out = scatter.claim(slice, line_keys<Stored>);
  for (std::size_t i = 0; i < line_keys<Stored>; i += hn::Lanes(d)) {
    hn::Stream(hn::Load(d, line + i), d, out + i);
  }
}

template <class Key, class Stored>
void deal(Scatter<Key, Stored>& scatter, Window<Key> window, Blocks<Key> keys, Stored** cursors) {
  const auto put = [&](Key key, std::size_t slice) HWY_ATTR {
    Stored* cursor = cursors[slice];
    *cursor++ = static_cast<Stored>(key);
    cursors[slice] = cursor;
    if (HWY_UNLIKELY(keys_before(cursor) == 0)) {
      cursors[slice] = cursor - line_keys<Stored>;
      flush_line(scatter, static_cast<u32>(slice), cursors[slice]);
    }
  };
  if (window.is_whole_circle()) {
    return for_each_key(keys, [&](Key key) HWY_ATTR { put(key, key >> window.shift); });
  }
  for_each_key(keys, [&](Key key) HWY_ATTR {
    const Key slice = window.slice_of(key);
    HWY_LIKELY(slice < window.slices) ? put(key, slice) : scatter.add_stray(key);
  });
}

const auto* tables() {
  static constexpr std::tuple all{&deal<u32, u32>, &deal<u64, u32>, &deal<u64, u64>};
  return &all;
}

}  // namespace
}  // namespace bitsieve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bitsieve::cpu {

BITSIEVE_DISPATCH_TABLES

template <class Key, class Stored>
Scatter<Key, Stored>::Scatter(const Window<Key>& window, BlockPool& pool)
    : window_(window),
      stock_(pool),
      lines_((window.slices + 1) * line_keys<Stored>),
      cursors_(window.slices),
      open_(window.slices) {
  // Lines are aligned to their size, so that a cursor alone shows how full its line is.
  Stored* first = lines_.data() + (line_keys<Stored> - keys_before(lines_.data()));
  for (u32 slice = 0; slice < window.slices; ++slice)
    cursors_[slice] = first + slice * line_keys<Stored>;
}

template <class Key, class Stored>
void Scatter<Key, Stored>::add(Blocks<Key> keys) {
  using Deal = void (*)(Scatter&, Window<Key>, Blocks<Key>, Stored**);
  best<Deal>()(*this, window_, keys, cursors_.data());
}

template <class Key, class Stored>
auto Scatter<Key, Stored>::take_filled() -> std::vector<Filled> {
  hwy::FlushStream();  // no lock orders streaming stores
  return std::exchange(filled_, {});
}

template <class Key, class Stored>
void Scatter<Key, Stored>::finish() {
  for (u32 slice = 0; slice < window_.slices; ++slice) {
    const u32 waiting = keys_before(cursors_[slice]);
    if (waiting > 0) {
      std::copy_n(cursors_[slice] - waiting, waiting, claim(slice, waiting));
    }
    if (!open_[slice].empty()) filled_.push_back({slice, open_[slice]});
  }
  stock_.give_back();
}

template <class Key, class Stored>
Stored* Scatter<Key, Stored>::claim(u32 slice, std::size_t count) {
  std::span<Stored>& open = open_[slice];
  Stored* block = open.empty() ? stock_.take<Stored>() : open.data();
  const std::size_t used = open.size();
  open = {block, used + count};
  if (open.size() == block_keys<Stored>) filled_.push_back({slice, std::exchange(open, {})});
  return block + used;
}

template <class Key, class Stored>
HWY_NOINLINE void Scatter<Key, Stored>::add_stray(Key key) {
  append_key(strays_, key, stock_);
}

template class Scatter<u32, u32>;
template class Scatter<u64, u32>;
template class Scatter<u64, u64>;

}  // namespace bitsieve::cpu
#endif
