#pragma once

#include <hwy/targets.h>

#include <vector>

#include "kernels/core/portable.hpp"

namespace bitsieve::test {

/// Those that were compiled and that this CPU can run.
inline std::vector<i64> instruction_sets() {
  return hwy::SupportedAndGeneratedTargets();
}

/// Makes Highway choose one instruction set while it lives; 0 leaves the choice free.
class ForcedInstructionSet {
 public:
  explicit ForcedInstructionSet(i64 target) { hwy::SetSupportedTargetsForTest(target); }
  ForcedInstructionSet(const ForcedInstructionSet&) = delete;
  ForcedInstructionSet& operator=(const ForcedInstructionSet&) = delete;
  ~ForcedInstructionSet() { hwy::SetSupportedTargetsForTest(0); }
};

}  // namespace bitsieve::test
