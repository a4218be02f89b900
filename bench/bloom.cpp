// Adding and looking up integers, beside Boost.Bloom at its best: bulk calls, compiled for this
// very CPU, in each of its fast layouts, and sized for the same measured rate. Usage: bench_bloom
// [KEYS [RATE]]
#include <fmt/format.h>

#include <string>

#include "bench/boost_bloom.hpp"
#include "bench/main.hpp"
#include "bench/timing.hpp"
#include "bitsieve/bloom.hpp"
#include "kernels/core/mix.hpp"

namespace bitsieve::bench {
namespace {

class OurFilter final : public Contender {
 public:
  OurFilter(u64 capacity, double rate, unsigned threads)
      : spec_{KeyType::integer, capacity, rate}, execution_{Device::cpu, threads} {}

  [[nodiscard]] std::string name() const override {
    return fmt::format("bitsieve, threads: {}", execution_.threads);
  }
  [[nodiscard]] u64 bytes() const override { return plan_filter(spec_.capacity, spec_.rate).bytes; }
  void clear() override {
    filter_.reset();
    filter_.emplace(spec_, execution_);
  }
  void add(std::span<const u64> keys) override { filter_->add(keys); }
  void look_up(std::span<const u64> keys, std::span<u8> found) const override {
    filter_->may_contain(keys, found);
  }

 private:
  FilterSpec spec_;
  Execution execution_;
  std::optional<BloomFilter> filter_;
};

std::vector<u64> random_keys(u64 count, u64 seed) {
  std::vector<u64> keys(count);
  for (u64 i = 0; i < count; ++i) keys[i] = core::random_at(core::mix(seed), i);
  return keys;
}

void time_rate(double rate, const std::vector<u64>& members, const std::vector<u64>& strangers) {
  constexpr double our_share = 0.97;  // of the promised rate, which is what a full filter measures
  std::vector<std::unique_ptr<Contender>> contenders =
      boost_filters(members.size(), our_share * rate);
  for (const unsigned threads : {1, 2})
    contenders.push_back(std::make_unique<OurFilter>(members.size(), rate, threads));

  std::vector<u8> found(members.size());
  const auto hits = [&] { return static_cast<double>(std::count(found.begin(), found.end(), 1)); };
  const auto count = static_cast<double>(members.size());
  for (auto& filter : contenders) {
    const Trial add = [&] {
      filter->clear();
      return seconds_for([&] { filter->add(members); });
    };
    const Trial find_members = [&] {
      const double seconds = seconds_for([&] { filter->look_up(members, found); });
      if (hits() != count) throw Error(filter->name() + " misses a member");
      return seconds;
    };
    const Trial find_strangers = [&] {
      return seconds_for([&] { filter->look_up(strangers, found); });
    };
    const std::vector<double> times = race({add, find_members, find_strangers}, 3);
    fmt::print("| {:.0e} | {} | {:.2e} | {:.1f} | {:.0f} | {:.0f} | {:.0f} |\n", rate,
               filter->name(), hits() / count, 8 * static_cast<double>(filter->bytes()) / count,
               count / times[0] / 1e6, count / times[1] / 1e6, count / times[2] / 1e6);
    filter.reset();
  }
}

void run(const Arguments& arguments) {
  const auto count = static_cast<u64>(arguments.number(0, 1e8));
  const auto rates = arguments.words.size() > 1 ? std::vector{arguments.number(1, 0)}
                                                : std::vector{1e-2, 1e-4, 1e-6};
  const std::vector<u64> members = random_keys(count, 1);
  const std::vector<u64> strangers = random_keys(count, 2);
  fmt::print(
      "| rate | filter | measured | bits a key | add M/s | members M/s | strangers M/s |\n"
      "| --- | --- | --- | --- | --- | --- | --- |\n");
  for (const double rate : rates) time_rate(rate, members, strangers);
}

}  // namespace
}  // namespace bitsieve::bench

int main(int argc, char** argv) {
  return bitsieve::bench::run_main(bitsieve::bench::run, {argc, argv});
}
