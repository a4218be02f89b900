// The frame around every job: its threads, its device and its clock.
#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "bitsieve/execution.hpp"
#include "host/io/text_path.hpp"
#include "kernels/backend.hpp"

namespace bitsieve::engine {

/// Runs `work` with parallel loops limited to `threads`; 0 leaves them as they are.
void with_threads(unsigned threads, const std::function<void()>& work);

/// Whether a GPU would save more than starting it and feeding it costs.
bool gpu_pays(u64 keys, unsigned threads);

/// Runs `work` on the execution's threads, with the backend that it names or that suits the job.
/// `keys` is given only for input that can be read twice: work that proves too large for a GPU that
/// the user did not ask for starts again on the CPU.
void with_backend(const Execution& execution, std::optional<u64> keys,
                  const std::function<void(Backend&, std::string_view device)>& work);

io::TextPath text_path(const Execution& execution);

/// Times one stage after another into a report.
class Stopwatch {
 public:
  explicit Stopwatch(Report& report) : report_(report) { report_.stages.clear(); }

  void lap(std::string stage) {
    const auto now = std::chrono::steady_clock::now();
    report_.stages.push_back(
        {std::move(stage), std::chrono::duration<double>(now - last_).count()});
    last_ = now;
  }

 private:
  Report& report_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace bitsieve::engine
