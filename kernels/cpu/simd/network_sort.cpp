#include "kernels/cpu/simd/network_sort.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "kernels/core/range.hpp"
#include "kernels/cpu/tuning.hpp"
#include "kernels/support/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/network_sort.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/columns-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::cpu::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR
template <class Key>
bool try_sort(std::span<const Key> /*keys*/, Key /*origin*/, Key* /*out*/) {
  return false;
}
#else

/// Merges two ascending runs of vectors, of which the second may be short. Each vector is left
/// with the right keys, in bitonic order.
template <class D>
HWY_INLINE void merge_runs(D d, std::span<hn::Vec<D> > vectors, std::size_t half) {
  for (std::size_t upper = half; upper < vectors.size(); ++upper) {
    const std::size_t lower = 2 * half - 1 - upper;
    // The greater keys stay reversed. That turns all of the upper half's columns alike.
    vectors[upper] = partners_of(d, vectors[upper], hn::MaxLanes(d) - 1);
    order_rows(vectors[lower], vectors[upper]);
  }
  for (std::size_t distance = half / 2; distance > 0; distance /= 2) {
    for (std::size_t upper = distance; upper < vectors.size(); upper = (upper + 1) | distance) {
      order_rows(vectors[upper - distance], vectors[upper]);
    }
  }
}

/// Every comparison puts the lesser key first. So the vectors that are missing from a power of two
/// act as if they held the greatest key, and are left out.
template <class D>
HWY_INLINE void sort_by_rows(D d, std::span<hn::Vec<D> > vectors) {
  for (auto& vector : vectors) vector = sort_lanes(d, vector);
  for (std::size_t half = 1; half < vectors.size(); half *= 2) {
    for (std::size_t first = 0; first + half < vectors.size(); first += 2 * half) {
      const auto both = vectors.subspan(first, std::min(2 * half, vectors.size() - first));
      merge_runs(d, both, half);
      for (auto& vector : both) vector = sort_bitonic(d, vector);
    }
  }
}

template <class Key>
bool try_sort(std::span<const Key> keys, Key origin, Key* out) {
  using Lane = std::make_signed_t<Key>;  // AVX2 compares only signed lanes
  const hn::CappedTag<Lane, 64 / sizeof(Key)> d;
  using Vectors = std::array<hn::Vec<decltype(d)>, network_vectors / (has_minimum<Lane> ? 1 : 2)>;
  Vectors rows;
  Vectors columns;
  const std::size_t used = core::divide_up(keys.size(), hn::MaxLanes(d));
  if (used > rows.size()) return false;

  const bool by_columns = used > row_network_vectors;
  const std::span vectors(rows.data(), by_columns ? std::bit_ceil(used) : used);
  const auto flip = [&](Vectors& all, std::size_t count) HWY_ATTR {
    const auto bits = hn::Set(d, static_cast<Lane>(origin ^ core::sign_bit<Key>));
    for (std::size_t i = 0; i < count; ++i) all[i] = hn::Xor(all[i], bits);
  };
  for (auto& vector : vectors.subspan(keys.size() / hn::MaxLanes(d)))
    vector = hn::Set(d, static_cast<Lane>(~origin));
  std::copy(keys.begin(), keys.end(), reinterpret_cast<Key*>(rows.data()));
  flip(rows, vectors.size());
  by_columns ? sort_by_columns(d, vectors, columns.data()) : sort_by_rows(d, vectors);
  Vectors& sorted = by_columns ? columns : rows;
  flip(sorted, used);
  std::copy_n(reinterpret_cast<const Key*>(sorted.data()), keys.size(), out);
  return true;
}

#endif

const auto* tables() {
  static constexpr std::tuple all{NetworkOps<u32>{try_sort<u32>}, NetworkOps<u64>{try_sort<u64>}};
  return &all;
}

}  // namespace
}  // namespace bitsieve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bitsieve::cpu {

BITSIEVE_DISPATCH_TABLES
BITSIEVE_KEYED_TABLE(NetworkOps, network_ops)

}  // namespace bitsieve::cpu
#endif
