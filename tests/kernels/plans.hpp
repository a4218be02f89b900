#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/expected.hpp"

namespace bitsieve::test {

/// Checks the result, and that the planner took the way that the test means to cover.
inline void expect_plan(Backend& backend, const std::vector<u64>& keys, Selection selection,
                        const std::string& plan) {
  const auto tally = fill_tally(backend, keys, core::depth_for(selection));
  EXPECT_EQ(drain(*tally, {selection}), expected_result(keys, {selection}));
  EXPECT_THAT(tally->plan(), testing::HasSubstr(plan));
}

}  // namespace bitsieve::test
