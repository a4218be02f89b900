#include "kernels/cpu/backend.hpp"

#include <fmt/format.h>
#include <hwy/targets.h>

#include "kernels/cpu/array_select.hpp"
#include "kernels/cpu/bloom_layer.hpp"
#include "kernels/cpu/hash_texts.hpp"
#include "kernels/cpu/set.hpp"
#include "kernels/cpu/set_build.hpp"
#include "kernels/cpu/simd/key_ops.hpp"
#include "kernels/cpu/stream_tally.hpp"
#include "kernels/support/pipeline.hpp"

namespace bitsieve::cpu {
namespace {

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(const Tuning& tuning) : tuning_(tuning) {}

  [[nodiscard]] std::string describe() const override {
    const unsigned threads = thread_count();
    return fmt::format("{} thread{}, {}", threads, threads == 1 ? "" : "s",
                       hwy::TargetName(dispatched_target()));
  }
  std::unique_ptr<Tally> make_tally(core::Depth depth, Room room) override {
    return make_stream_tally(depth, room, tuning_);
  }
  u64 select(const ArrayJob<u32>& job) override { return select_array(job, tuning_); }
  u64 select(const ArrayJob<u64>& job) override { return select_array(job, tuning_); }
  std::unique_ptr<Set> make_set(Patterns keys) override {
    return make_set(
        std::visit([&](auto span) { return build_set(span, keys.is_signed, tuning_); }, keys.keys));
  }
  std::unique_ptr<Set> make_set(SetImage image) override {
    return cpu::make_set(std::move(image), tuning_);
  }
  [[nodiscard]] bool fits(const SetFacts& sets, u64 bytes) const override {
    return sets.extent.bytes() <= bytes;
  }
  std::unique_ptr<BloomLayer> make_bloom_layer(core::BloomShape shape,
                                               Buffer<core::Sector> sectors) override {
    return cpu::make_bloom_layer(shape, std::move(sectors), tuning_);
  }
  void hash(std::span<const std::string_view> keys, std::span<core::Hash> hashes) override {
    hash_texts(keys, hashes);
  }

 private:
  Tuning tuning_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Tuning& tuning) {
  return std::make_unique<CpuBackend>(tuning);
}

}  // namespace bitsieve::cpu
