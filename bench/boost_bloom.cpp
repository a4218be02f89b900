#include "bench/boost_bloom.hpp"

#include "bitsieve/types.hpp"

#if __has_include(<boost/bloom.hpp>)
#include <boost/bloom.hpp>
#include <optional>

namespace bitsieve::bench {
namespace {

template <std::size_t Probes, class Subfilter>
class BoostFilter final : public Contender {
 public:
  BoostFilter(std::string layout, u64 capacity, double rate)
      : layout_(std::move(layout)), bits_(Filter::capacity_for(capacity, rate)) {}

  [[nodiscard]] std::string name() const override {
    return "Boost " + std::to_string(Probes) + " x " + layout_;
  }
  [[nodiscard]] u64 bytes() const override { return bits_ / 8; }
  void clear() override { filter_ ? filter_->clear() : void(filter_.emplace(bits_)); }
  void add(std::span<const u64> keys) override { filter_->insert(keys.begin(), keys.end()); }
  void look_up(std::span<const u64> keys, std::span<u8> found) const override {
    u8* answer = found.data();
    filter_->may_contain(keys.begin(), keys.end(),
                         [&](u64 /*key*/, bool maybe) { *answer++ = maybe; });
  }

 private:
  using Filter = boost::bloom::filter<u64, Probes, Subfilter>;
  std::string layout_;
  std::size_t bits_;
  std::optional<Filter> filter_;
};

}  // namespace

std::vector<std::unique_ptr<Contender>> boost_filters(u64 capacity, double rate) {
  using namespace boost::bloom;
  std::vector<std::unique_ptr<Contender>> filters;
  const auto offer = [&]<std::size_t Probes, class Subfilter>(const char* layout) {
    filters.push_back(std::make_unique<BoostFilter<Probes, Subfilter>>(layout, capacity, rate));
  };
  offer.operator()<1, fast_multiblock32<8>>("fast_multiblock32<8>");
  offer.operator()<1, fast_multiblock64<8>>("fast_multiblock64<8>");
  if (rate > 1e-3) {
    offer.operator()<1, block<u64, 5>>("block<uint64, 5>");
  } else {
    offer.operator()<1, fast_multiblock32<16>>("fast_multiblock32<16>");
  }
  return filters;
}

}  // namespace bitsieve::bench
#else
namespace bitsieve::bench {

std::vector<std::unique_ptr<Contender>> boost_filters(u64 /*capacity*/, double /*rate*/) {
  throw Error("Boost.Bloom was not found when this was built; bench/run installs it");
}

}  // namespace bitsieve::bench
#endif
