#include "bitsieve/sort.hpp"
#include "host/cli/fields.hpp"
#include "host/cli/shared_flags.hpp"
#include "host/cli/terminal.hpp"

namespace bitsieve::cli {
namespace {

class Count final : public Command {
 public:
  Description describe() override {
    std::vector<Flag> flags{{"--json", &json_, "Print one JSON object"}};
    output_.add_path_to(flags);
    input_.add_to(flags);
    execution_.add_to(flags);
    return {"count", "Count all, distinct, single and repeated integers",
            "  bitsieve count ids.txt\n"
            "  bitsieve count --json --type phone --column mobile contacts.csv.gz",
            flags};
  }

  void run() override {
    const Input input = input_.resolve();
    const auto [summary, report] = count_files(input, execution_.resolve());
    const auto shown = [&](const std::optional<Integer>& key) {
      const KeyType type = input.type.value_or(KeyType::integer);
      return key && type != KeyType::integer ? to_text(*key, type) : to_value(key);
    };
    clear_progress();
    write_text(output_.resolve(), format_fields({{"total", summary.total},
                                                 {"distinct", summary.distinct},
                                                 {"once", summary.once()},
                                                 {"repeated", summary.repeated},
                                                 {"min", shown(summary.min)},
                                                 {"max", shown(summary.max)}},
                                                json_));
    execution_.finish(report);
  }

 private:
  bool json_ = false;
  InputFlags input_;
  OutputFlags output_;
  ExecutionFlags execution_;
};

}  // namespace

std::unique_ptr<Command> make_count() {
  return std::make_unique<Count>();
}

}  // namespace bitsieve::cli
