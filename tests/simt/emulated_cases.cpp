#include "tests/support/backends.hpp"

namespace bitsieve::test {

std::vector<BackendCase> backend_cases() {
  std::vector<BackendCase> cases = cuda_cases();
  for (BackendCase& backend : cases) backend.name = "emulated_" + backend.name;
  return cases;
}

}  // namespace bitsieve::test
