// Batcher's network over many vectors, which it takes as the rows of a table that ascends down each
// column in turn. Nearly all comparisons are then between whole rows, with no shuffle. Highway
// includes this file once for each instruction set.
#if defined(BITSIEVE_COLUMNS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BITSIEVE_COLUMNS_INL
#undef BITSIEVE_COLUMNS_INL
#else
#define BITSIEVE_COLUMNS_INL
#endif

#include <array>
#include <span>

#include "kernels/cpu/simd/bitonic-inl.hpp"

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace bitsieve::cpu::HWY_NAMESPACE {

template <class V>
HWY_INLINE void order_rows(V& lesser, V& greater) {
  const V first = lesser;
  if constexpr (has_minimum<hn::TFromV<V>>) {
    lesser = hn::Min(first, greater);
    greater = hn::Max(first, greater);
  } else {
    const auto swaps = hn::Lt(greater, first);
    lesser = hn::IfThenElse(swaps, greater, first);
    greater = hn::IfThenElse(swaps, first, greater);
  }
}

/// Orders each run of `Run` rows. Its halves both ascend if `Merges`; otherwise it is bitonic.
template <std::size_t Run, bool Merges, class V, std::size_t Size>
HWY_INLINE void order_runs(std::array<V, Size>& rows) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Size; ++i) {
    if (i % Run < Run / 2) order_rows(rows[i], rows[i ^ (Merges ? Run - 1 : Run / 2)]);
  }
  if constexpr (Run > 2) order_runs<Run / 2, false>(rows);
}

/// The first steps of that for longer runs, on `Held` rows at a time, which stay in registers.
template <std::size_t Held, bool Merges, class V>
HWY_INLINE void begin_runs(std::span<V> rows, std::size_t run) {
  const std::size_t stride = run / Held;
  for (V* first = rows.data(); first != rows.data() + rows.size(); first += run) {
    for (std::size_t at = 0; at < stride; ++at) {
      V* const lower = first + at;
      V* const upper = Merges ? first + stride - 1 - at : lower;
      std::array<V, Held> held;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < Held; ++i) held[i] = (i < Held / 2 ? lower : upper)[i * stride];
      order_runs<Held, Merges>(held);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < Held; ++i) (i < Held / 2 ? lower : upper)[i * stride] = held[i];
    }
  }
}

template <class V>
HWY_NOINLINE void order_bitonic_runs(std::span<V> rows, std::size_t run) {
  for (; run >= 8; run /= 8) begin_runs<8, false>(rows, run);
  if (run == 4) begin_runs<4, false>(rows, 4);
  if (run == 2) begin_runs<2, false>(rows, 2);
}

/// Merges ascending groups of columns into groups of `Group`, and so on until there is one.
template <std::size_t Group, class D>
HWY_INLINE void merge_columns(D d, std::span<hn::Vec<D>> rows) {
  const auto is_later = hn::TestBit(hn::Iota(d, 0), hn::Set(d, Group / 2));
  for (std::size_t top = 0, bottom = rows.size() - 1; top < bottom; ++top, --bottom) {
    auto lesser = rows[top];
    auto greater = partners_of(d, rows[bottom], Group - 1);
    order_rows(lesser, greater);
    rows[top] = sort_bitonic<D, Group / 2>(d, hn::IfThenElse(is_later, greater, lesser));
    rows[bottom] = sort_bitonic<D, Group / 2>(
        d, partners_of(d, hn::IfThenElse(is_later, lesser, greater), Group - 1));
  }
  order_bitonic_runs(rows, rows.size());
  if constexpr (Group < hn::MaxLanes(D())) merge_columns<2 * Group>(d, rows);
}

/// Writes the columns one after another.
template <class D>
HWY_INLINE void transpose(D d, std::span<const hn::Vec<D>> rows, hn::Vec<D>* columns) {
  constexpr std::size_t lanes = hn::MaxLanes(D());
  const std::size_t squares = rows.size() / lanes;
  for (std::size_t at = 0; at < squares; ++at) {
    std::array<hn::Vec<D>, lanes> square;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < lanes; ++i) square[i] = rows[at * lanes + i];
#pragma GCC unroll 4
    for (std::size_t done = 1; done < lanes; done *= 2) {
      const auto before = square;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < lanes / 2; ++i) {
        square[i] = hn::ConcatEven(d, before[2 * i + 1], before[2 * i]);
        square[i + lanes / 2] = hn::ConcatOdd(d, before[2 * i + 1], before[2 * i]);
      }
    }
#pragma GCC unroll 16
    for (std::size_t i = 0; i < lanes; ++i) columns[i * squares + at] = square[i];
  }
}

/// The rows are a power of two, and at least sixteen. They are left in no useful order.
template <class D>
HWY_INLINE void sort_by_columns(D d, std::span<hn::Vec<D>> rows, hn::Vec<D>* sorted) {
  for (std::size_t first = 0; first < rows.size(); first += 8) {
    std::array<hn::Vec<D>, 8> held;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < held.size(); ++i) held[i] = rows[first + i];
    order_runs<2, true>(held);
    order_runs<4, true>(held);
    order_runs<8, true>(held);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < held.size(); ++i) rows[first + i] = held[i];
  }
  for (std::size_t run = 16; run <= rows.size(); run *= 2) {
    begin_runs<8, true>(rows, run);
    order_bitonic_runs(rows, run / 8);
  }
  merge_columns<2>(d, rows);
  transpose<D>(d, rows, sorted);
}

}  // namespace bitsieve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
