#include "bitsieve/set.hpp"

#include "host/cli/shared_flags.hpp"

namespace bitsieve::cli {
namespace {

Command::Description describe_operation(SetOperation operation) {
  switch (operation) {
    case SetOperation::set_and:
      return {"set and", "Print the values that every file has",
              "  bitsieve set and monday.txt tuesday.npy\n"
              "  bitsieve set and --count --column user_id buyers.csv visitors.csv.gz"};
    case SetOperation::set_or:
      return {"set or", "Print the values that any file has",
              "  bitsieve set or day-*.txt -o users.roaring\n"
              "  bitsieve set or users.roaring new.txt -o users.roaring"};
    case SetOperation::set_xor:
      return {"set xor", "Print the values that an odd number of the files have",
              "  bitsieve set xor --type ipv4 before.txt after.txt"};
    default:
      return {"set minus", "Print the values that only the first file has",
              "  bitsieve set minus --type phone leads.txt do-not-call.txt\n"
              "  bitsieve set minus users.roaring deleted.txt -o users.roaring"};
  }
}

class SetCommand final : public Command {
 public:
  explicit SetCommand(SetOperation operation) : operation_(operation) {}

  Description describe() override {
    Description description = describe_operation(operation_);
    description.flags = {{"-c,--count", &count_, "Print only how many values there are"}};
    output_.add_to(description.flags);
    input_.add_to(description.flags);
    execution_.add_to(description.flags);
    return description;
  }

  void run() override {
    if (input_.files.size() < 2 && operation_ != SetOperation::set_or)
      throw UsageError("two or more files are needed; - is standard input");
    const SetJob job{operation_, input_.resolve(), output_.resolve(), count_};
    execution_.finish(combine_files(job, count_ ? execution_.resolve_streaming(job.output)
                                                : execution_.resolve_then_writing(job.output)));
  }

 private:
  SetOperation operation_;
  bool count_ = false;
  InputFlags input_;
  OutputFlags output_;
  ExecutionFlags execution_;
};

}  // namespace

std::unique_ptr<Command> make_set(SetOperation operation) {
  return std::make_unique<SetCommand>(operation);
}

}  // namespace bitsieve::cli
