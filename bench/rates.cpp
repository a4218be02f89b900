// Measures false-positive rates where that takes too long for a test.
// Usage: bench_rates [CAPACITY RATE]
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include "bench/main.hpp"
#include "bitsieve/bloom.hpp"
#include "kernels/core/portable.hpp"

namespace bitsieve::bench {
namespace {

/// Calls `use` on batches of the keys `first * stride`, `(first + 1) * stride`, ...
template <class Use>
void for_each_batch(u64 first, u64 count, u64 stride, const Use& use) {
  std::vector<u64> keys(std::min<u64>(count, 1 << 22));
  for (u64 done = 0; done < count; done += keys.size()) {
    keys.resize(std::min<u64>(keys.size(), count - done));
    for (u64 i = 0; i < keys.size(); ++i) keys[i] = (first + done + i) * stride;
    use(std::span<const u64>(keys));
  }
}

void measure(u64 capacity, double rate, u64 added, u64 stride) {
  constexpr double wanted_hits = 1e4;
  constexpr double most_lookups = 5e10;
  BloomFilter filter({KeyType::integer, capacity, rate});
  for_each_batch(0, added, stride, [&](auto keys) { filter.add(keys); });

  const double lookups = std::min(wanted_hits / rate, most_lookups);
  std::ptrdiff_t hits = 0;
  std::vector<u8> found;
  for_each_batch(added, static_cast<u64>(lookups), stride, [&](auto keys) {
    found.resize(keys.size());
    filter.may_contain(keys, found);
    hits += std::count(found.begin(), found.end(), 1);
  });
  fmt::print("| {:.0e} | {:.0e} | {:.0e} | {} | {} | {:.2f} | {:.2f} |\n",
             static_cast<double>(capacity), rate, static_cast<double>(added), stride, hits,
             static_cast<double>(hits) / lookups / rate, filter.info().current_rate / rate);
}

/// In a small filter the rate depends on luck, so this takes the worst of many.
void find_worst_luck() {
  constexpr u64 filters = 1000;
  double worst = 0;
  for (const double rate : {1e-2, 1e-3, 1e-4, 1e-6, 1e-7, 1e-9}) {
    for (const u64 capacity : {1, 3, 10, 30, 100, 300, 1000}) {
      for (u64 seed = 0; seed < filters; ++seed) {
        BloomFilter filter({KeyType::integer, capacity, rate});
        for_each_batch(seed << 32, capacity, 1, [&](auto keys) { filter.add(keys); });
        worst = std::max(worst, filter.info().current_rate / rate);
      }
    }
  }
  fmt::print("\nWorst rate from the bits of 42,000 small filters: {:.2f} of the promised one\n",
             worst);
}

void run(const Arguments& arguments) {
  fmt::print(
      "| capacity | rate | keys | stride | hits | measured / promised | from the bits / promised "
      "|\n"
      "| --- | --- | --- | --- | --- | --- | --- |\n");
  if (arguments.words.size() == 2) {
    const auto capacity = static_cast<u64>(arguments.number(0, 0));
    return measure(capacity, arguments.number(1, 0), capacity, 1);
  }
  measure(1'000'000'000, 1e-2, 1'000'000'000, 1);
  measure(100'000'000, 1e-4, 100'000'000, u64{1} << 32);
  measure(1'000'000, 1e-2, 100'000'000, 1);
  measure(1'000'000, 1e-6, 1'000'000, 1000);
  measure(100'000, 1e-9, 100'000, 1);
  find_worst_luck();
}

}  // namespace
}  // namespace bitsieve::bench

int main(int argc, char** argv) {
  return bitsieve::bench::run_main(bitsieve::bench::run, {argc, argv});
}
