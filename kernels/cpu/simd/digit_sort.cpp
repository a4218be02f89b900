#include "kernels/cpu/simd/digit_sort.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <numeric>
#include <utility>

#include "kernels/cpu/tuning.hpp"
#include "kernels/support/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/digit_sort.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/blocks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::cpu::HWY_NAMESPACE {
namespace {

using Counts = std::array<u32, 1 << most_digit_bits>;

/// Where neighbours share a digit, each waits for the cursor of the last, and a load that overtakes
/// a store to an unknown place starts again. So cursors move on for two keys at once, and the
/// stores wait until several places are known.
template <Scaling How, class Key>
HWY_NOINLINE void deal_by_digit(const Key* keys, std::size_t size, Scale<Key> scale, Digit digit,
                                u32* cursors, Key* out) {
  constexpr std::size_t step = 8;
  scale.scaling = How;
  std::exclusive_scan(cursors, cursors + digit.mask + 1, cursors, 0U);
  const Key* const end = keys + size;
  for (; keys != end - size % step; keys += step) {
    std::array<u32, step> places;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < step; i += 2) {
      const u32 first = digit.of(scale(keys[i]));
      const u32 second = digit.of(scale(keys[i + 1]));
      places[i] = cursors[first];
      places[i + 1] = cursors[second] + (first == second);
      cursors[first] = places[i] + 1;
      cursors[second] = places[i + 1] + 1;
    }
    std::atomic_signal_fence(std::memory_order_seq_cst);  // or the compiler mixes them again
#pragma GCC unroll 8
    for (std::size_t i = 0; i < step; ++i) out[places[i]] = keys[i];
  }
  for (; keys < end; ++keys) out[cursors[digit.of(scale(*keys))]++] = *keys;
}

/// Several digits at a time cost little more than one.
template <Scaling How, class Key, class... Places>
HWY_INLINE void count_digits(std::span<const Key> keys, Scale<Key> scale, const Digit* digits,
                             Counts* counts, Places... places) {
  scale.scaling = How;
  const std::array own{digits[places]...};
  (std::fill_n(counts[places].begin(), own[places].mask + 1, 0), ...);
#pragma GCC unroll 8
  for (const Key key : keys) {
    const Key scaled = scale(key);
    (++counts[places][own[places].of(scaled)], ...);
  }
}

template <Scaling How, class Key>
void order_by(std::span<const Key> keys, const DigitPlan<Key>& plan, Key* out, Key* spare) {
  std::array<Counts, 3> counts;
  const Key* from = keys.data();
  Key* to = plan.size % 2 == 1 && from != out ? out : spare;
  const auto deal = [&](Digit digit, Counts& cursors) HWY_ATTR {
    deal_by_digit<How>(from, keys.size(), plan.scale, digit, cursors.data(), to);
    from = std::exchange(to, to == out ? spare : out);
  };
  for (std::size_t left = plan.size; left > 0;) {
    const std::size_t counted = left == 3 ? 3 : std::min<std::size_t>(left, 2);
    left -= counted;
    const auto count = [&](auto... places) HWY_ATTR {
      count_digits<How, Key>({from, keys.size()}, plan.scale, &plan.digits[left], counts.data(),
                             places...);
    };
    counted == 1 ? count(0) : counted == 2 ? count(0, 1) : count(0, 1, 2);
    for (std::size_t i = counted; i-- > 0;) deal(plan.digits[left + i], counts[i]);
  }
  if (from != out) std::copy_n(from, keys.size(), out);
}

template <class Key>
void order(std::span<const Key> keys, const DigitPlan<Key>& plan, Key* out, Key* spare) {
  switch (plan.scale.scaling) {
    case Scaling::plain: return order_by<Scaling::plain>(keys, plan, out, spare);
    case Scaling::clamped: return order_by<Scaling::clamped>(keys, plan, out, spare);
    case Scaling::magnitude: return order_by<Scaling::magnitude>(keys, plan, out, spare);
  }
}

template <class Key>
std::size_t find_descent(std::span<const Key> keys, std::size_t from, Key base) {
  const hn::ScalableTag<Key> d;
  const auto offsets_at = [&](std::size_t place) HWY_ATTR {
    return hn::Sub(hn::LoadU(d, keys.data() + place), hn::Set(d, base));
  };
  for (; from + hn::Lanes(d) <= keys.size(); from += hn::Lanes(d)) {
    const u64 descents = bits_of(d, hn::Lt(offsets_at(from), offsets_at(from - 1)));
    if (descents != 0) return from + std::countr_zero(descents);
  }
  while (from < keys.size() && Key(keys[from] - base) >= Key(keys[from - 1] - base)) ++from;
  return from;
}

template <class Key>
constexpr DigitOps<Key> ops{hn::MaxLanes(hn::ScalableTag<Key>()), order<Key>, find_descent<Key>};

const auto* tables() {
  static constexpr std::tuple all{ops<u32>, ops<u64>};
  return &all;
}

}  // namespace
}  // namespace bitsieve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bitsieve::cpu {

BITSIEVE_DISPATCH_TABLES
BITSIEVE_KEYED_TABLE(DigitOps, digit_ops)

}  // namespace bitsieve::cpu
#endif
