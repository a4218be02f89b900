#include "bitsieve/sort.hpp"

#include "host/cli/shared_flags.hpp"

namespace bitsieve::cli {
namespace {

class Sort final : public Command {
 public:
  Description describe() override {
    std::vector<Flag> flags{
        {"-u,--unique", &unique_, "Print each value one time"},
        {"--once", &once_, "Print only the values that occur exactly once"},
        {"--repeated", &repeated_,
         "Print only the values that occur more than once, one time each"},
        {"--counts", &counts_, "Print each value one time, then a tab and how often it occurs"},
        {"-r,--reverse", &reverse_, "Print the greatest value first"},
        {"-n,--numeric-sort", &numeric_, "No effect: the order is always numeric"},
    };
    output_.add_to(flags);
    input_.add_to(flags);
    execution_.add_to(flags);
    return {"sort", "Print integers in ascending order",
            "  bitsieve sort -u ids.txt -o ids.txt\n"
            "  bitsieve sort --counts monday.txt tuesday.txt\n"
            "  bitsieve sort --once --from u32 keys.bin -o singles.npy",
            flags};
  }

  void run() override {
    const SortJob job{input_.resolve(), output_.resolve(), selection(), reverse_};
    execution_.finish(sort_files(job, execution_.resolve_then_writing(job.output)));
  }

 private:
  [[nodiscard]] Selection selection() const {
    if (int{unique_} + int{once_} + int{repeated_} + int{counts_} > 1) {
      throw UsageError("only one of -u, --once, --repeated and --counts can be given");
    }
    if (unique_) return Selection::distinct;
    if (once_) return Selection::once;
    if (repeated_) return Selection::repeated;
    return counts_ ? Selection::counts : Selection::all;
  }

  bool unique_ = false;
  bool once_ = false;
  bool repeated_ = false;
  bool counts_ = false;
  bool reverse_ = false;
  bool numeric_ = false;
  InputFlags input_;
  OutputFlags output_;
  ExecutionFlags execution_;
};

}  // namespace

std::unique_ptr<Command> make_sort() {
  return std::make_unique<Sort>();
}

}  // namespace bitsieve::cli
