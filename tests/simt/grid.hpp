// Running the threads of one kernel.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <functional>

namespace simt {

void run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread);

void seed_randomness(std::uint64_t seed);

/// Ends the process, for a use of CUDA that hardware would punish unpredictably.
[[noreturn]] void fault(const char* what);

}  // namespace simt
