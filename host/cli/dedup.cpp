#include "bitsieve/lines.hpp"
#include "host/cli/shared_flags.hpp"
#include "host/cli/stop_signals.hpp"
#include "host/cli/values.hpp"

namespace bitsieve::cli {
namespace {

class Dedup final : public Command {
 public:
  Description describe() override {
    std::vector<Flag> flags{
        {"--seen", &seen_,
         "Remember keys in this Bloom filter, which is created if missing. "
         "New lines are then dropped at its false-positive rate",
         "FILTER"},
        {"--save-every", &save_every_, "Seconds between saves of the filter [30]", "SECONDS"},
    };
    size_.add_to(flags, "1e6");
    output_.add_path_to(flags);
    input_.add_line_flags_to(flags);
    execution_.add_to(flags);
    return {"dedup", "Print the first line with each key, in input order",
            "  bitsieve dedup urls.txt -o unique.txt\n"
            "  bitsieve dedup --type email old.txt new.txt\n"
            "  find-links | bitsieve dedup --seen crawled.bloom --capacity 1e9 --fpr 1% | fetch",
            flags};
  }

  void run() override {
    const DedupJob job{input_.resolve(), output_.resolve()};
    const Execution execution = execution_.resolve_streaming(job.output);
    if (!seen_) {
      if (size_.capacity() || size_.rate() || save_every_) {
        throw UsageError(
            "--capacity, --fpr and --save-every need --seen; without it dedup is exact");
      }
      return execution_.finish(dedup_files(job, execution));
    }
    SeenFilter seen{*seen_, size_.capacity(), size_.rate()};
    if (save_every_)
      seen.save_interval = std::chrono::duration<double>(to_seconds("--save-every", *save_every_));
    seen.stop = &catch_stop_signals();
    execution_.finish(dedup_files(job, seen, execution));
  }

 private:
  Text seen_;
  Text save_every_;
  FilterSizeFlags size_;
  InputFlags input_;
  OutputFlags output_;
  ExecutionFlags execution_;
};

}  // namespace

std::unique_ptr<Command> make_dedup() {
  return std::make_unique<Dedup>();
}

}  // namespace bitsieve::cli
