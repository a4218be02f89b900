// The backends as they are shipped. The cuda cases skip without a GPU.
#include "kernels/cpu/backend.hpp"
#include "kernels/reference/backend.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/instruction_sets.hpp"

namespace bitsieve::test {

std::vector<BackendCase> backend_cases() {
  const auto tiny_cpu = [] { return cpu::make_backend(tiny_cpu_tuning()); };
  std::vector<BackendCase> cases = cuda_cases();
  cases.push_back({"reference", reference::make_backend});
  cases.push_back({"cpu", [] { return cpu::make_backend(); }});
  cases.push_back({"cpu_tiny_one_thread", tiny_cpu, false, 1});
  for (const i64 target : instruction_sets()) {
    cases.push_back(
        {std::string("cpu_tiny_") + hwy::TargetName(target), tiny_cpu, false, 3, target});
  }
  return cases;
}

}  // namespace bitsieve::test
