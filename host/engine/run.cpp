#include "host/engine/run.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include "host/engine/verify.hpp"
#include "kernels/cpu/backend.hpp"
#include "kernels/cuda/backend.hpp"
#include "kernels/reference/backend.hpp"
#include "kernels/support/pipeline.hpp"

namespace bitsieve {
namespace engine {

void with_threads(unsigned threads, const std::function<void()>& work) {
  constexpr unsigned max_threads = 1024;
  if (threads > max_threads)
    throw UsageError(fmt::format("at most {} threads can be used", max_threads));
  // In a task group of the caller's, cancelling that would end our loops early and without a word.
  const auto work_apart = [&] {
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::task_group(context).run_and_wait(work);
  };
  if (threads == 0 || threads == thread_count()) return work_apart();
  // Left alone, oneTBB starts no more threads than there are cores.
  std::optional<tbb::global_control> beyond_cores;
  if (static_cast<int>(threads) > tbb::info::default_concurrency()) {
    beyond_cores.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }
  tbb::task_arena(static_cast<int>(threads)).execute(work_apart);
}

bool gpu_pays(u64 keys, unsigned threads) {
  // The CPU's figure is measured, between dense and sparse keys. The GPU's are estimates.
  constexpr double cpu_seconds_per_key = 2.5e-9;
  constexpr double transfer_seconds_per_key = 1e-9;
  constexpr double cuda_start_seconds = 0.5;
  const double saved_per_key = cpu_seconds_per_key / threads - transfer_seconds_per_key;
  return static_cast<double>(keys) * saved_per_key > cuda_start_seconds;
}

void with_backend(const Execution& execution, std::optional<u64> keys,
                  const std::function<void(Backend&, std::string_view)>& work) {
  const auto run = [&](const std::unique_ptr<Backend>& backend, std::string_view device) {
    work(execution.verify ? *make_verifying(*backend) : *backend, device);
  };
  with_threads(execution.device == Device::reference ? 1 : execution.threads, [&] {
    if (execution.device == Device::reference) return run(reference::make_backend(), "reference");
    if (execution.device == Device::cuda) return run(cuda::make_backend(), "cuda");
    if (execution.device == Device::automatic && keys && gpu_pays(*keys, thread_count()) &&
        cuda::probe().usable) {
      try {
        return run(cuda::make_backend(), "cuda");
      } catch (const cuda::OutOfMemory&) {
        if (execution.on_notice)
          execution.on_notice("the GPU's memory is too small; using the CPU");
      }
    }
    run(cpu::make_backend(), "cpu");
  });
}

io::TextPath text_path(const Execution& execution) {
  if (execution.device == Device::reference) return io::TextPath::plain;
  return execution.verify ? io::TextPath::compared : io::TextPath::quick;
}

}  // namespace engine

std::vector<DeviceInfo> list_devices() {
  const cuda::Probe gpu = cuda::probe();
  return {{"cpu", true, cpu::make_backend()->describe()},
          {"cuda", gpu.usable, gpu.detail},
          {"reference", true, reference::make_backend()->describe()}};
}

std::string_view version() {
  return BITSIEVE_VERSION;
}

}  // namespace bitsieve
