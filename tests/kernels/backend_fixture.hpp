#pragma once

#include <gtest/gtest.h>

#include "tests/support/backends.hpp"
#include "tests/support/instruction_sets.hpp"

namespace bitsieve::test {

class BackendTest : public testing::TestWithParam<BackendCase> {
 protected:
  void SetUp() override {
    if (GetParam().needs_gpu && !cuda::probe().usable) GTEST_SKIP() << cuda::probe().detail;
    backend = GetParam().make();
  }

  std::unique_ptr<Backend> backend;

 private:
  ForcedInstructionSet instruction_set_{GetParam().instruction_set};
};

}  // namespace bitsieve::test
