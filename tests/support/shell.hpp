// Running the command line as a user would.
#pragma once

#include <gtest/gtest.h>

#include <ostream>
#include <string>

#include "tests/support/scratch_folder.hpp"

namespace bitsieve::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;

  friend bool operator==(const Outcome&, const Outcome&) = default;
  friend std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);
};

/// Success, with this on standard output and nothing on standard error.
inline Outcome prints(std::string out) {
  return {0, std::move(out), ""};
}

/// Whether the command printed nothing but one line of error, which holds all of these words.
testing::AssertionResult fails(const Outcome& outcome,
                               std::initializer_list<std::string_view> words, int status = 1);

/// The folder of outside test data, or "" if BITSIEVE_TEST_DATA names none.
std::string outside_data();

class ShellTest : public testing::Test {
 protected:
  /// Runs a bash script in the scratch folder, with the programs that were built on its PATH.
  Outcome run(const std::string& script, std::string_view input = "") const;  // NOLINT(*-nodiscard)

  ScratchFolder folder;

 private:
  ScratchFolder streams_;
};

}  // namespace bitsieve::test
