// The man page, from the same tables as `--help`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/cli/shared_flags.hpp"

namespace bitsieve::cli {
namespace {

std::string to_roff(std::string_view text) {
  std::string escaped = "\\&";  // so that no line is taken for a request
  for (const char c : text)
    escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\n' ? "\n\\&" : std::string(1, c);
  return escaped;
}

std::string section_for(const Command::Description& command) {
  std::string operands;
  std::string flags;
  for (const Flag& flag : command.flags) {
    const bool many = std::holds_alternative<std::vector<std::string>*>(flag.target);
    if (!flag.names.starts_with('-'))
      operands += many ? fmt::format(" [{}...]", flag.names) : " " + flag.names;
    flags += fmt::format(".TP\n\\fB{}\\fR {}\n{}\n",
                         to_roff(fmt::to_string(fmt::join(split(flag.names, ','), ", "))),
                         to_roff(flag.value_name), to_roff(flag.help));
  }
  const std::string examples =
      command.examples.empty() ? "" : fmt::format(".PP\n.EX\n{}\n.EE\n", to_roff(command.examples));
  return fmt::format(".SS \"bitsieve {}{}\"\n{}.\n{}{}", command.name, operands,
                     to_roff(command.summary), examples, flags);
}

class Manual final : public Command {
 public:
  Description describe() override {
    std::vector<Flag> flags;
    output_.add_path_to(flags);
    return {"manual", "Write the man page", "  bitsieve manual | man -l -", flags};
  }

  void run() override {
    std::string page = fmt::format(
        ".TH BITSIEVE 1 \"\" \"bitsieve {}\"\n.SH NAME\nbitsieve \\- {}\n"
        ".SH SYNOPSIS\n.B bitsieve\nCOMMAND [OPTION...] [FILE...]\n.SH COMMANDS\n",
        version(), to_roff(program_summary));
    for (const auto& command : make_commands()) page += section_for(command->describe());
    page +=
        ".SH \"EXIT STATUS\"\n0 for success, with no match too; 1 for a failure; 2 for wrong "
        "usage.\n"
        ".SH \"SEE ALSO\"\nKey types, formats and limits are described in share/doc/bitsieve.\n";
    write_text(output_.resolve(), page);
  }

 private:
  OutputFlags output_;
};

}  // namespace

std::unique_ptr<Command> make_manual() {
  return std::make_unique<Manual>();
}

}  // namespace bitsieve::cli
