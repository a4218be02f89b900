// What the shells' completion scripts ask. With no answer, they offer files.
#include <algorithm>
#include <set>

#include "host/cli/command.hpp"
#include "host/cli/terminal.hpp"

namespace bitsieve::cli {
namespace {

using Words = std::vector<std::string>;

/// What may follow the words `before`, if the word that is being typed starts as `typed`.
Words candidates(const Command::Description& command, const Words& before,
                 const std::string& typed) {
  const Words name = split(command.name, ' ');
  const auto [missing, other] =
      std::mismatch(name.begin(), name.end(), before.begin(), before.end());
  if (missing != name.end()) return other == before.end() ? Words{*missing} : Words{};

  Words flags{"--help"};
  for (const Flag& flag : command.flags) {
    for (const std::string& spelling : split(flag.names, ',')) {
      const bool has_choices =
          flag.value_name.find('|') != std::string::npos && std::islower(flag.value_name[0]) != 0;
      if (spelling == before.back() && has_choices) return split(flag.value_name, '|');
      if (spelling.starts_with("--")) flags.push_back(spelling);
    }
  }
  return typed.starts_with('-') ? flags : Words{};
}

class Complete final : public Command {
 public:
  Description describe() override {
    return {"complete",
            "Print the completions of a command line, for a shell",
            "  bitsieve complete -- sort --type i",
            {{"WORD", &words_, "The words after bitsieve; the last is being typed"}}};
  }

  void run() override {
    const std::string typed = words_.empty() ? "" : words_.back();
    if (!words_.empty()) words_.pop_back();
    std::set<std::string> found;
    for (const auto& command : make_commands()) {
      for (const std::string& word : candidates(command->describe(), words_, typed)) {
        if (word.starts_with(typed)) found.insert(word);
      }
    }
    for (const std::string& word : found) print_result(word + '\n');
  }

 private:
  Words words_;
};

}  // namespace

std::unique_ptr<Command> make_complete() {
  return std::make_unique<Complete>();
}

}  // namespace bitsieve::cli
