#include "kernels/cpu/digit_plan.hpp"

#include <algorithm>
#include <bit>

#include "kernels/cpu/simd/key_ops.hpp"
#include "kernels/cpu/simd/network_sort.hpp"

namespace bitsieve::cpu {
namespace {

template <class Word>
unsigned width_of(Word word) {
  return static_cast<unsigned>(std::bit_width(word));
}

/// All bits up to the highest of a word that is not zero.
template <class Word>
Word bits_up_to(Word word) {
  return 2 * std::bit_floor(word) - 1;
}

/// About the square root of the keys, so that it has about as many pairs as there are keys.
template <class Key>
class Glance {
 public:
  Glance(std::span<const Key> keys, Key origin)
      : size_(std::min({keys.size(), std::size_t{1} << width_of(keys.size()) / 2, most_keys})) {
    const std::size_t step = keys.size() / size_;
    for (std::size_t i = 0; i < size_; ++i) drawn_[i] = keys[i * step];
    network_ops<Key>().try_sort({drawn_.data(), size_}, origin, sorted_.data());
  }

  [[nodiscard]] Key reach() const { return sorted_[size_ - 1] - sorted_[0]; }

  /// Clamps to the range of all but the outermost values, with a margin.
  [[nodiscard]] Scale<Key> clamp(Key origin) const {
    Keys distinct;
    const std::size_t count =
        std::unique_copy(sorted_.data(), sorted_.data() + size_, distinct.data()) - distinct.data();
    const Key least = distinct[count / 32] - origin;
    const Key greatest = distinct[count - 1 - count / 32] - origin;
    const Key margin = (greatest - least) / 8 + 1;
    return {Scaling::clamped, origin, least - std::min(least, margin),
            greatest + std::min<Key>(~greatest, margin)};
  }

  /// Whether the digits tell these keys apart. Where two prove too few, the keys that were not
  /// drawn lie closer still, and the plan needs one digit to spare.
  [[nodiscard]] bool approves(const DigitPlan<Key>& plan) const {
    if (plan.size < 2) return false;
    const std::size_t last = std::max<std::size_t>(plan.size - 2, 1);
    return count_pairs(sorted_, [&](Key a, Key b) {
             const bool is_clamped = plan.scale.scaling == Scaling::clamped;
             const bool differ = is_clamped ? plan.scale(a) != plan.scale(b) : a != b;
             return differ & (plan.prefix(a, last) == plan.prefix(b, last));
           }) == 0;
  }

  /// How often a key has the same digit as the one before it.
  [[nodiscard]] double streaks(Scale<Key> scale, Digit digit) const {
    return share(count_pairs(
        drawn_, [=](Key a, Key b) { return digit.of(scale(a)) == digit.of(scale(b)); }));
  }

  /// How many levels deep a quicksort of so many keys goes. It drops a frequent key early.
  [[nodiscard]] double levels(std::size_t keys) const {
    const double repeats = share(count_pairs(sorted_, std::equal_to()));
    return (1 - repeats) * width_of(keys) + repeats * width_of(size_) / 2;
  }

 private:
  static constexpr std::size_t most_keys = 256;
  static_assert(most_keys <= network_vectors, "even the narrowest network must take them");
  using Keys = std::array<Key, most_keys>;

  template <class Test>
  [[nodiscard]] unsigned count_pairs(const Keys& keys, const Test& test) const {
    unsigned count = 0;
    for (std::size_t i = 1; i < size_; ++i) count += test(keys[i - 1], keys[i]);
    return count;
  }
  [[nodiscard]] double share(unsigned count) const { return count / static_cast<double>(size_); }

  std::size_t size_;
  Keys drawn_;
  Keys sorted_;
};

/// The base is the bits that all keys have, which borrows nothing, so that the gap between two
/// packed numbers stays a gap. But close keys on both sides of a round number differ in many bits.
template <class Key>
std::pair<Key, Key> base_and_differing_bits(std::span<const Key> keys, Key origin,
                                            Key least_reach) {
  const auto [all, any] = key_ops<Key>().common_bits(keys, origin);
  const std::pair<Key, Key> unborrowed(all + origin, any ^ all);
  if (width_of(any ^ all) <= width_of(least_reach) + 1) return unborrowed;
  const core::Range<Key> range = key_ops<Key>().bounds({&keys, 1}, origin).range(origin);
  if (width_of(any ^ all) <= width_of(range.reach)) return unborrowed;
  return {range.first, bits_up_to(range.reach)};
}

/// Takes digits from the top of the `unsorted` bits until they suffice. Nothing if that takes more
/// than so many passes, or more than two digits on a scale that is not plain.
template <class Key>
std::optional<DigitPlan<Key>> take_digits(Scale<Key> scale, Key unsorted, std::size_t keys,
                                          const Glance<Key>& glance, double most_passes) {
  const bool is_plain = scale.scaling == Scaling::plain;
  const std::size_t most_digits = is_plain ? DigitPlan<Key>::most_digits : 2;
  if (!is_plain) most_passes /= scaled_passes;
  const unsigned wanted = std::min(width_of(keys) + spare_digit_bits, 2 * most_digit_bits);
  const unsigned width = width_of(unsorted) - (unsorted == 0 ? 0 : std::countr_zero(unsorted));
  const unsigned even_bits = (std::min(width, wanted) + 1) / 2;
  DigitPlan<Key> plan{scale};
  while (unsorted != 0 && !glance.approves(plan)) {
    const unsigned bits = plan.size < 2 ? even_bits : std::min(width_of(keys), most_digit_bits);
    const unsigned shift = width_of(unsorted) - std::min(width_of(unsorted), bits);
    const Digit digit{shift, (1U << (width_of(unsorted) - shift)) - 1};
    most_passes -= 1 + streak_passes * glance.streaks(scale, digit);
    if (most_passes < 0 || plan.size == most_digits) return std::nullopt;
    plan.digits[plan.size++] = digit;
    unsorted &= (Key{1} << digit.shift) - 1;
  }
  plan.is_exact = unsorted == 0 && is_plain;
  return plan;
}

}  // namespace

template <class Key>
std::optional<DigitPlan<Key>> plan_digits(std::span<const Key> keys, Key origin,
                                          std::size_t lanes) {
  if (lanes < 2 || lanes > digit_sort_lanes || keys.size() > most_digit_keys) return std::nullopt;
  const Glance<Key> glance(keys, origin);
  const auto [base, differing] = base_and_differing_bits(keys, origin, glance.reach());
  const double passes = glance.levels(keys.size()) * passes_per_level / lanes;
  const auto plain = take_digits({Scaling::plain, base}, differing, keys.size(), glance, passes);
  if (plain && plain->size <= enough_plain_digits) return plain;

  const Scale<Key> clamp = glance.clamp(origin);
  if (const Key bulk = clamp.ceiling - clamp.floor; bulk < differing / 16) {
    if (const auto clamped = take_digits(clamp, bits_up_to(bulk), keys.size(), glance, passes))
      return clamped;
  }
  const auto by_magnitude = take_digits(
      {Scaling::magnitude, base}, bits_up_to(magnitude_of(differing)), keys.size(), glance, passes);
  return by_magnitude ? by_magnitude : plain;
}

template std::optional<DigitPlan<u32>> plan_digits(std::span<const u32>, u32, std::size_t);
template std::optional<DigitPlan<u64>> plan_digits(std::span<const u64>, u64, std::size_t);

}  // namespace bitsieve::cpu
