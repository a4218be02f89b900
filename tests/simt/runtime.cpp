// The emulated machine's memory and streams.
#include <cuda_runtime.h>

#include <chrono>
#include <cstring>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "tests/simt/grid.hpp"
#include "tests/simt/memory.hpp"
#include "tests/simt/simt.hpp"

struct CUstream_st {  // NOLINT(readability-identifier-naming)
  std::deque<std::function<void()>> work;
};

struct CUevent_st {  // NOLINT(readability-identifier-naming)
  struct Record {
    cudaStream_t stream;
    std::optional<std::chrono::steady_clock::time_point> reached{};
  };
  std::shared_ptr<Record> latest;
};

namespace simt {
namespace {

// The least that any supported GPU offers, and few multiprocessors so that grids stay small.
constexpr int multiprocessors = 2;
constexpr int l2_bytes = 1 << 20;
constexpr int default_shared_bytes = 48 << 10;
constexpr int most_shared_bytes = 64 << 10;
constexpr unsigned most_block_threads = 1024;

struct Allocation {
  Memory memory;
  std::size_t size;
  bool on_device;
};

struct State {
  Machine machine;
  std::map<const char*, Allocation> allocations;
  std::size_t device_bytes = 0;
  std::list<CUstream_st> streams;
  CUstream_st default_stream;
  Activity activity;
  std::map<KernelId, int> shared_allowance;
  std::uint64_t calls = 0;
};

std::recursive_mutex mutex;
State state;

bool broken() {
  return state.machine.failing_call && state.calls > *state.machine.failing_call;
}

/// Does `action`, unless the machine has failed by now.
template <class Action>
cudaError_t fallible(const Action& action) {
  const std::scoped_lock lock(mutex);
  ++state.calls;
  return broken() ? cudaErrorLaunchFailure : action();
}

CUstream_st& resolve(cudaStream_t stream) {
  return stream == nullptr ? state.default_stream : *stream;
}

void do_next(CUstream_st& stream) {
  const std::function<void()> work = std::move(stream.work.front());
  stream.work.pop_front();
  if (!broken()) work();
}

void drain(CUstream_st& stream) {
  while (!stream.work.empty()) do_next(stream);
}

/// Whether the bytes are in device memory. Faults if only some of them are.
bool on_device(const void* memory, std::size_t bytes) {
  const auto* first = static_cast<const char*>(memory);
  auto found = state.allocations.upper_bound(first);
  if (found == state.allocations.begin()) return false;
  --found;
  const char* end = found->first + found->second.size;
  if (first < end && first + bytes > end) fault("a copy runs past the end of an allocation");
  return first < end && found->second.on_device;
}

cudaError_t allocate(void** memory, std::size_t size, bool device) {
  return fallible([&] {
    if (device && state.device_bytes + size > state.machine.memory_bytes)
      return cudaErrorMemoryAllocation;
    Memory bytes = allocate_garbage(size);
    ++state.activity.allocations;
    *memory = bytes.get();
    state.allocations[static_cast<char*>(*memory)] = {std::move(bytes), size, device};
    state.device_bytes += device ? size : 0;
    return cudaSuccess;
  });
}

cudaError_t release(void* memory, bool device) {
  const std::scoped_lock lock(mutex);
  const auto found = state.allocations.find(static_cast<char*>(memory));
  if (found == state.allocations.end() || found->second.on_device != device) fault("a wrong free");
  state.device_bytes -= device ? found->second.size : 0;
  state.allocations.erase(found);
  return cudaSuccess;
}

}  // namespace

void reset(const Machine& machine) {
  if (live_resources() != 0) fault("memory or a stream was never released");
  state = {};
  state.machine = machine;
  seed_randomness(machine.seed);
}

std::uint64_t fallible_calls() {
  return state.calls;
}

Activity activity() {
  return state.activity;
}

std::size_t live_resources() {
  return state.allocations.size() + state.streams.size();
}

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
  return fallible([&] {
    resolve(stream).work.push_back(std::move(work));
    return cudaSuccess;
  });
}

cudaError_t enqueue_kernel(KernelId kernel, const cudaLaunchConfig_t& config,
                           std::function<void()> thread) {
  const std::scoped_lock lock(mutex);
  const int allowed =
      state.shared_allowance.try_emplace(kernel, default_shared_bytes).first->second;
  if (config.dynamicSmemBytes > static_cast<std::size_t>(allowed)) return cudaErrorInvalidValue;
  if (config.gridDim.x == 0 || config.blockDim.x == 0 || config.blockDim.x > most_block_threads) {
    return cudaErrorInvalidConfiguration;
  }
  return enqueue(config.stream, [config, thread = std::move(thread)] { run_grid(config, thread); });
}

cudaError_t allow_shared_bytes(KernelId kernel, int bytes) {
  return fallible([&] {
    if (bytes > most_shared_bytes) return cudaErrorInvalidValue;
    state.shared_allowance[kernel] = bytes;
    return cudaSuccess;
  });
}

}  // namespace simt

using simt::state;

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaErrorMemoryAllocation: return "out of memory";
    case cudaErrorInsufficientDriver: return "the driver is too old";
    case cudaErrorNoDevice: return "no CUDA-capable device is detected";
    case cudaErrorLaunchFailure: return "unspecified launch failure";
    default: return "invalid argument";
  }
}

cudaError_t cudaGetLastError() {
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = state.machine.driver_version;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (state.machine.driver_version < CUDART_VERSION) return cudaErrorInsufficientDriver;
  if (state.machine.devices == 0) return cudaErrorNoDevice;
  *count = state.machine.devices;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  return device == 0 ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  *properties = {"Emulated GPU", state.machine.capability / 10, state.machine.capability % 10};
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  switch (attribute) {
    case cudaDevAttrMultiProcessorCount: *value = simt::multiprocessors; break;
    case cudaDevAttrL2CacheSize: *value = simt::l2_bytes; break;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: *value = simt::most_shared_bytes; break;
  }
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *total = state.machine.memory_bytes;
  *free = *total - state.device_bytes;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  return simt::allocate(memory, bytes, true);
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  return simt::allocate(memory, bytes, false);
}

cudaError_t cudaMallocAsync(void** memory, std::size_t bytes, cudaStream_t /*stream*/) {
  return cudaMalloc(memory, bytes);
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  return simt::enqueue(stream, [memory] { cudaFree(memory); });
}

cudaError_t cudaFree(void* memory) {
  return simt::release(memory, true);
}

cudaError_t cudaFreeHost(void* memory) {
  return simt::release(memory, false);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return simt::fallible([&] {
    *stream = &state.streams.emplace_back();
    return cudaSuccess;
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const std::scoped_lock lock(simt::mutex);
  simt::drain(*stream);
  state.streams.remove_if([&](const CUstream_st& other) { return &other == stream; });
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return simt::fallible([&] {
    ++state.activity.waits;
    simt::drain(simt::resolve(stream));
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceSynchronize() {
  const std::scoped_lock lock(simt::mutex);
  ++state.activity.waits;
  simt::drain(state.default_stream);
  for (CUstream_st& stream : state.streams) simt::drain(stream);
  return simt::broken() ? cudaErrorLaunchFailure : cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  *event = new CUevent_st;
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return cudaEventCreate(event);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return simt::enqueue(stream, [record = event->latest] {
    while (record && !record->reached && !simt::broken())
      simt::do_next(simt::resolve(record->stream));
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  event->latest = std::make_shared<CUevent_st::Record>(CUevent_st::Record{stream});
  return simt::enqueue(
      stream, [record = event->latest] { record->reached = std::chrono::steady_clock::now(); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  *milliseconds = std::chrono::duration<float, std::milli>(stop->latest->reached.value() -
                                                           start->latest->reached.value())
                      .count();
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  const std::scoped_lock lock(simt::mutex);
  const bool to_device = simt::on_device(to, bytes);
  if (!simt::on_device(from, bytes) && !to_device) simt::fault("a copy that misses the device");
  state.activity.bytes_to_host += to_device ? 0 : bytes;
  return simt::enqueue(stream, [=] { std::memcpy(to, from, bytes); });
}

cudaError_t cudaMemsetAsync(void* memory, int byte, std::size_t bytes, cudaStream_t stream) {
  const std::scoped_lock lock(simt::mutex);
  if (!simt::on_device(memory, bytes)) return cudaErrorInvalidValue;
  return simt::enqueue(stream, [=] { std::memset(memory, byte, bytes); });
}
// NOLINTEND(readability-identifier-naming)
