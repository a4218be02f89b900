#include <fmt/format.h>

#include "bitsieve/execution.hpp"
#include "host/cli/command.hpp"
#include "host/cli/terminal.hpp"

namespace bitsieve::cli {
namespace {

class Devices final : public Command {
 public:
  Description describe() override {
    return {"devices", "List what --device can use, and why a GPU is unusable"};
  }

  void run() override {
    std::string text;
    for (const auto& [name, usable, detail] : list_devices()) {
      text += fmt::format("{:<11}{:<10}{}\n", name, usable ? "usable" : "unusable", detail);
    }
    print_result(text);
  }
};

}  // namespace

std::unique_ptr<Command> make_devices() {
  return std::make_unique<Devices>();
}

}  // namespace bitsieve::cli
