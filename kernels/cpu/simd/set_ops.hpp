// The inner loops over the slices of sets. Those that make slices append them to `out`.
#pragma once

#include <span>

#include "kernels/set_image.hpp"

namespace bitsieve::cpu {

struct SetOps {
  void (*combine)(SetOperation operation, core::SetView first, core::SetView second, SetImage& out);
  u64 (*count_common)(core::SetView first, core::SetView second);
};

template <class Key>
struct PackOps {
  /// The keys ascend, and may repeat.
  void (*pack_sorted)(std::span<const Key> keys, bool is_signed, SetImage& out);
  /// Bit `i` stands for the key `first + i`, and `first` is a multiple of 64.
  void (*pack_plane)(std::span<const u64> plane, Key first, bool is_signed, SetImage& out);
  void (*unpack)(core::SetView set, Key* members);
};

const SetOps& set_ops();

template <class Key>
const PackOps<Key>& pack_ops();

}  // namespace bitsieve::cpu
