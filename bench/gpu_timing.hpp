#pragma once

#include "bench/timing.hpp"
#include "kernels/cuda/runtime.hpp"

namespace bitsieve::bench {

class Event {
 public:
  Event() { cuda::check(cudaEventCreate(&event_), "create an event"); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() { cudaEventDestroy(event_); }

  void record(const cuda::Stream& stream) const {
    cuda::check(cudaEventRecord(event_, stream.get()), "record an event");
  }

  [[nodiscard]] double seconds_since(const Event& start) const {
    float milliseconds = 0;
    cuda::check(cudaEventElapsedTime(&milliseconds, start.event_, event_), "read an event");
    return milliseconds / 1e3;
  }

 private:
  cudaEvent_t event_ = nullptr;
};

/// The time on the device's clock of the work that `enqueue` gives the stream.
inline double device_seconds_for(const cuda::Stream& stream, const std::function<void()>& enqueue) {
  const Event start;
  const Event stop;
  start.record(stream);
  enqueue();
  stop.record(stream);
  stream.wait();
  return stop.seconds_since(start);
}

}  // namespace bitsieve::bench
