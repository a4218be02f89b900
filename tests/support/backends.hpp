// The backends that the shared suite runs on.
#pragma once

#include <functional>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/cpu/tuning.hpp"
#include "kernels/cuda/backend.hpp"

namespace bitsieve::test {

struct BackendCase {
  std::string name;
  std::function<std::unique_ptr<Backend>()> make;
  bool needs_gpu = false;
  unsigned threads = 3;
  i64 instruction_set = 0;  ///< a Highway target, or 0 for the best

  friend std::ostream& operator<<(std::ostream& out, const BackendCase& backend) {
    return out << backend.name;
  }
};

/// With these, a few thousand keys take the paths that otherwise need millions.
cpu::Tuning tiny_cpu_tuning();
cuda::Tuning tiny_cuda_tuning();

/// Defined by each test program, for the backends that it is linked with.
std::vector<BackendCase> backend_cases();

std::vector<BackendCase> cuda_cases();

}  // namespace bitsieve::test
