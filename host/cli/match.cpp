#include "bitsieve/lines.hpp"
#include "host/cli/shared_flags.hpp"

namespace bitsieve::cli {
namespace {

class Match final : public Command {
 public:
  Description describe() override {
    std::vector<Flag> flags{
        {"LIST", &list_, "A plain list, a table, a .npy or Roaring file, or a Bloom filter", "",
         true},
        {"-v,--invert-match", &invert_, "Print the other lines"},
        {"-c,--count", &count_, "Print only how many lines there are"},
        {"--except", &except_, "Keys that do not match, although LIST has them", "LIST"},
        {"--from", &list_format_, "The format of LIST [as its ending or first bytes show]",
         formats.names()},
        {"--list-column", &list_column_, "The lists are tables, with their keys in this column",
         "NAME|NUMBER"},
    };
    output_.add_path_to(flags);
    input_.add_line_flags_to(flags);
    execution_.add_to(flags);
    return {"match", "Print the lines whose key is in a list",
            "  bitsieve match wanted.txt all.txt\n"
            "  bitsieve match buyers.roaring --column user_id events.csv\n"
            "  bitsieve match -v blocked.bloom --except allowed.txt senders.txt\n"
            "  bitsieve match -c --type email domains.txt senders.txt",
            flags};
  }

  void run() override {
    const MatchJob job{list_.value(),
                       except_,
                       input_.resolve(),
                       output_.resolve(),
                       invert_,
                       count_,
                       formats.find("--from", list_format_),
                       to_column("--list-column", list_column_)};
    execution_.finish(match_files(job, execution_.resolve_streaming(job.output)));
  }

 private:
  Text list_;
  Text except_;
  Text list_format_;
  Text list_column_;
  bool invert_ = false;
  bool count_ = false;
  InputFlags input_;
  OutputFlags output_;
  ExecutionFlags execution_;
};

}  // namespace

std::unique_ptr<Command> make_match() {
  return std::make_unique<Match>();
}

}  // namespace bitsieve::cli
