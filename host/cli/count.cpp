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
            "  zcat ids.txt.gz | bitsieve count --json",
            flags};
  }

  void run() override {
    const auto [summary, report] = count_files(input_.resolve(), execution_.resolve());
    clear_progress();
    write_text(output_.resolve(), format_fields({{"total", summary.total},
                                                 {"distinct", summary.distinct},
                                                 {"once", summary.once()},
                                                 {"repeated", summary.repeated},
                                                 {"min", to_value(summary.min)},
                                                 {"max", to_value(summary.max)}},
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
