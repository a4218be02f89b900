// Sorting on a GPU beside CUB at its best: told the keys' true bits, its memory allocated
// beforehand. Usage: bench_gpu [SCALE], where SCALE multiplies the number of keys.
#include <bit>
#include <cstdio>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_select.cuh>
#include <string>

#include "bench/gpu_timing.hpp"
#include "bench/main.hpp"
#include "bench/shapes.hpp"
#include "bitsieve/arrays.hpp"
#include "kernels/cuda/backend.hpp"
#include "kernels/cuda/bounds.hpp"
#include "kernels/cuda/sorter.hpp"

namespace bitsieve::bench {
namespace {

using cuda::check;
using cuda::DeviceBuffer;

constexpr int rounds = 5;

template <class Key>
class Contest {
 public:
  Contest(const Shape& shape, u64 count, Selection selection)
      : name_(shape.name),
        keys_(make_keys<Key>(shape, count)),
        selection_(selection),
        expected_(count) {
    expected_.resize(select<Key>(keys_, selection, expected_, {}, {Device::cpu}));
    const auto [least, greatest] = std::minmax_element(keys_.begin(), keys_.end());
    bits_ = static_cast<int>(std::bit_width((*least ^ *greatest) | 1));
    cuda::copy_and_wait(input_.take(count), keys_.data(), count, stream_.get());
    sorted_.take(count);
    out_.take(count);
    lengths_.take(count);
    size_.take(1);
  }

  /// Our time includes finding the range that CUB is given.
  void on_device(const std::string& variant, const cuda::Tuning& tuning) {
    const cuda::Gpu gpu = cuda::Gpu::current();
    cuda::BoundsFinder<Key> bounds(gpu);
    cuda::Sorter<Key> sorter(gpu, tuning, stream_.get());
    u64 size = 0;
    const auto ours = [&] {
      bounds.reset(stream_.get());
      bounds.include(input_.data(), keys_.size(), stream_.get());
      size = sorter.select({input_.data(), keys_.size()}, bounds.range(false, stream_.get()),
                           selection_, out_.data(), nullptr);
    };
    const auto times = race({[&] { return device_seconds_for(stream_, [&] { run_cub(); }); },
                             [&] { return device_seconds_for(stream_, ours); }},
                            rounds);
    std::vector<Key> result(size);
    cuda::copy_and_wait(result.data(), out_.data(), size, stream_.get());
    report(variant, std::string(sorter.plan()), times, result);
  }

  /// Both start and end in ordinary, pageable memory. Our time includes allocation.
  void from_host() {
    std::vector<Key> result(keys_.size());
    const auto theirs = [&] {
      cuda::copy_async(input_.data(), keys_.data(), keys_.size(), stream_.get());
      cuda::copy_and_wait(result.data(), run_cub(), expected_.size(), stream_.get());
    };
    u64 size = 0;
    const auto ours = [&] { size = select<Key>(keys_, selection_, result, {}, {Device::cuda}); };
    const auto times =
        race({[&] { return seconds_for(theirs); }, [&] { return seconds_for(ours); }}, rounds);
    result.resize(size);
    report("from the host", "", times, result);
  }

 private:
  template <class Call>
  void call_cub(const Call& call) {
    std::size_t bytes = 0;
    check(call(nullptr, bytes), "plan a baseline");
    check(call(scratch_.take(bytes + 1), bytes), "run a baseline");
  }

  /// For `once` it stops at the run lengths, and is spared picking from them.
  const Key* run_cub() {
    const auto count = static_cast<int>(keys_.size());
    call_cub([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortKeys(scratch, bytes, input_.data(), sorted_.data(), count, 0,
                                            bits_, stream_.get());
    });
    if (selection_ == Selection::all) return sorted_.data();
    call_cub([&](void* scratch, std::size_t& bytes) {
      return selection_ == Selection::distinct
                 ? cub::DeviceSelect::Unique(scratch, bytes, sorted_.data(), out_.data(),
                                             size_.data(), count, stream_.get())
                 : cub::DeviceRunLengthEncode::Encode(scratch, bytes, sorted_.data(), out_.data(),
                                                      lengths_.data(), size_.data(), count,
                                                      stream_.get());
    });
    return out_.data();
  }

  void report(const std::string& variant, const std::string& plan, const std::vector<double>& times,
              const std::vector<Key>& result) const {
    if (result != expected_) throw Error(name_ + ", " + variant + ": the GPU and the CPU differ");
    const char* kept = selection_ == Selection::all    ? "all"
                       : selection_ == Selection::once ? "once"
                                                       : "distinct";
    std::printf("| %s | %.1e | %s | %s | %s | %.3f | %.3f | %.2fx |\n", name_.c_str(),
                static_cast<double>(keys_.size()), kept, variant.c_str(), plan.c_str(),
                1e3 * times[0], 1e3 * times[1], times[0] / times[1]);
  }

  std::string name_;
  std::vector<Key> keys_;
  Selection selection_;
  std::vector<Key> expected_;
  int bits_ = 0;
  cuda::Stream stream_;
  DeviceBuffer<Key> input_;
  DeviceBuffer<Key> sorted_;
  DeviceBuffer<Key> out_;
  DeviceBuffer<u32> lengths_;
  DeviceBuffer<u32> size_;
  DeviceBuffer<std::byte> scratch_;
};

/// The main jobs, each also with the tuning constants swept.
void time_main_jobs(double scale) {
  const auto scaled = [&](double amount) { return static_cast<u64>(scale * amount); };
  const Shape below_1e9{"1 in 10 values", false, {.max = scaled(1e9)}};
  const Shape all_uint32{"1 in 17 values", false, {.max = std::min<u64>(scaled(0x1p32), ~u32{0})}};
  for (const auto& [shape, count, selection] : {std::tuple{below_1e9, 1e8, Selection::distinct},
                                                {below_1e9, 1e8, Selection::all},
                                                {all_uint32, 2.5e8, Selection::once}}) {
    Contest<u32> contest(shape, scaled(count), selection);
    contest.on_device("", {});
    contest.from_host();
    contest.on_device("global atomics", {.direct_keys = ~u64{0}});
    for (const u32 parts : {256, 512, 2048})
      contest.on_device(std::to_string(parts) + " parts", {.parts = parts});
    contest.on_device("64 KiB slices", {.slice_bytes = 64 << 10});
  }
}

void time_shapes(u64 count) {
  for (const Shape& shape : shapes()) {
    for (const Selection selection : {Selection::distinct, Selection::all}) {
      shape.wide ? Contest<u64>(shape, count, selection).on_device("", {})
                 : Contest<u32>(shape, count, selection).on_device("", {});
    }
  }
}

void run(const Arguments& arguments) {
  const double scale = arguments.number(0, 1);
  std::printf(
      "%s\n\n| keys | count | kept | variant | plan | CUB ms | bitsieve ms | ratio |\n"
      "| --- | --- | --- | --- | --- | --- | --- | --- |\n",
      cuda::make_backend()->describe().c_str());
  time_main_jobs(scale);
  for (const double count : {1e5, 5e7})
    time_shapes(std::max<u64>(1, static_cast<u64>(scale * count)));
}

}  // namespace
}  // namespace bitsieve::bench

int main(int argc, char** argv) {
  return bitsieve::bench::run_main(bitsieve::bench::run, {argc, argv});
}
