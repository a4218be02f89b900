#pragma once

#include <cstdio>
#include <exception>
#include <string>
#include <vector>

namespace bitsieve::bench {

class Arguments {
 public:
  Arguments(int argc, char** argv) : words(argv + 1, argv + argc) {}

  [[nodiscard]] double number(std::size_t index, double fallback) const {
    return index < words.size() ? std::stod(words[index]) : fallback;
  }

  std::vector<std::string> words;
};

/// Returns the exit status.
inline int run_main(void (*run)(const Arguments&), const Arguments& arguments) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // each row shows as soon as it is measured
  try {
    run(arguments);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

}  // namespace bitsieve::bench
