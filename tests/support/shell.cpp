#include "tests/support/shell.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace bitsieve::test {

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << fmt::format("status {}, out {:?}, err {:?}", outcome.status,
                               outcome.out.substr(0, 500), outcome.err.substr(0, 2000));
}

testing::AssertionResult fails(const Outcome& outcome,
                               std::initializer_list<std::string_view> words, int status) {
  const bool one_line =
      outcome.err.starts_with("bitsieve: ") && outcome.err.find('\n') == outcome.err.size() - 1;
  if (outcome.status != status || !outcome.out.empty() || !one_line) {
    return testing::AssertionFailure() << outcome;
  }
  for (const std::string_view word : words) {
    if (outcome.err.find(word) == std::string::npos) {
      return testing::AssertionFailure() << "no " << word << " in " << outcome.err;
    }
  }
  return testing::AssertionSuccess();
}

std::string outside_data() {
  const char* folder = std::getenv("BITSIEVE_TEST_DATA");
  return folder != nullptr && std::filesystem::is_directory(folder)
             ? std::filesystem::absolute(folder)
             : "";
}

Outcome ShellTest::run(const std::string& script, std::string_view input) const {
  const std::string programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  streams_.write("in", input);
  streams_.write("script", fmt::format("PATH='{}':$PATH; cd '{}'; set -o pipefail\n{}", programs,
                                       folder.path(), script));
  const std::string command = fmt::format("cd '{}' && bash script <in >out 2>err", streams_.path());
  const int status = std::system(command.c_str());  // NOLINT(cert-env33-c)
  return {WEXITSTATUS(status), streams_.read("out"), streams_.read("err")};
}

}  // namespace bitsieve::test
