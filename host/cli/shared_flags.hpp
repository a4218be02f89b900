// The flags that several commands take, as typed, and the settings that they resolve to.
#pragma once

#include <string>
#include <vector>

#include "bitsieve/execution.hpp"
#include "bitsieve/files.hpp"
#include "host/cli/command.hpp"

namespace bitsieve::cli {

struct InputFlags {
  std::vector<std::string> files;
  Text from;
  Text type;

  void add_to(std::vector<Flag>& flags);
  [[nodiscard]] Input resolve() const;
};

struct OutputFlags {
  Text path;
  Text to;

  /// Adds `-o` alone, for output that has one format.
  void add_path_to(std::vector<Flag>& flags);
  void add_to(std::vector<Flag>& flags);
  [[nodiscard]] Output resolve() const;
};

struct ExecutionFlags {
  Text device;
  Text threads;
  bool verify = false;
  bool stats = false;

  /// Adds the flags that do not concern a backend.
  void add_host_flags_to(std::vector<Flag>& flags);
  void add_to(std::vector<Flag>& flags);
  /// `output` is where the result goes while the work is still under way, if anywhere.
  [[nodiscard]] Execution resolve(const Output* output = nullptr) const;
  /// Takes the progress bar down, and prints the report if it was asked for.
  void finish(const Report& report) const;
};

}  // namespace bitsieve::cli
