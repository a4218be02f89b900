#include "bitsieve/generate.hpp"
#include "host/cli/shared_flags.hpp"
#include "host/cli/values.hpp"

namespace bitsieve::cli {
namespace {

const Choices<Distribution> distributions{{"uniform", Distribution::uniform},
                                          {"zipf", Distribution::zipf},
                                          {"clustered", Distribution::clustered}};

const Choices<Arrangement> arrangements{{"random", Arrangement::random},
                                        {"ascending", Arrangement::ascending},
                                        {"descending", Arrangement::descending}};

class GenInts final : public Command {
 public:
  Description describe() override {
    std::vector<Flag> flags{
        {"-n,--count", &count_, "How many values", "N", true},
        {"--seed", &seed_, "The same seed gives the same values [0]", "S"},
        {"--min", &min_, "The least possible value [0]", "N"},
        {"--max", &max_, "The greatest possible value [999999999]", "N"},
        {"--duplicates", &duplicates_, "The exact share of repeats [left to chance]", "SHARE"},
        {"--distribution", &distribution_, "How the values spread [uniform]",
         distributions.names()},
        {"--order", &order_, "The order of the values [random]", arrangements.names()},
    };
    output_.add_to(flags);
    execution_.add_host_flags_to(flags);
    return {"gen ints", "Write random integers",
            "  bitsieve gen ints -n 1e8 -o keys.txt\n"
            "  bitsieve gen ints -n 1e6 --min -1e12 --max 1e12 --duplicates 30% -o keys.npy",
            flags};
  }

  void run() override {
    IntRecipe recipe;
    recipe.count = to_count("-n", count_.value());
    if (seed_) recipe.seed = to_count("--seed", *seed_);
    if (min_) recipe.min = to_integer("--min", *min_);
    if (max_) recipe.max = to_integer("--max", *max_);
    if (duplicates_) recipe.duplicates = to_share("--duplicates", *duplicates_);
    recipe.distribution =
        distributions.find("--distribution", distribution_).value_or(recipe.distribution);
    recipe.arrangement = arrangements.find("--order", order_).value_or(recipe.arrangement);
    const Output output = output_.resolve();
    execution_.finish(generate_ints(recipe, output, execution_.resolve_then_writing(output)));
  }

 private:
  Text count_;
  Text seed_;
  Text min_;
  Text max_;
  Text duplicates_;
  Text distribution_;
  Text order_;
  OutputFlags output_;
  ExecutionFlags execution_;
};

class GenUrls final : public Command {
 public:
  Description describe() override {
    std::vector<Flag> flags{
        {"-n,--count", &count_, "How many URLs", "N", true},
        {"--seed", &seed_, "The same seed gives the same URLs, and another seed others [0]", "S"},
        {"--duplicates", &duplicates_, "The exact share of repeats [0]", "SHARE"},
    };
    output_.add_path_to(flags);
    execution_.add_host_flags_to(flags);
    return {"gen urls", "Write made-up URLs of about 50 bytes",
            "  bitsieve gen urls -n 2e7 --duplicates 25% -o urls.txt", flags};
  }

  void run() override {
    const UrlRecipe recipe{to_count("-n", count_.value()), to_count("--seed", seed_.value_or("0")),
                           to_share("--duplicates", duplicates_.value_or("0"))};
    const Output output = output_.resolve();
    execution_.finish(generate_urls(recipe, output, execution_.resolve_then_writing(output)));
  }

 private:
  Text count_;
  Text seed_;
  Text duplicates_;
  OutputFlags output_;
  ExecutionFlags execution_;
};

}  // namespace

std::unique_ptr<Command> make_gen_urls() {
  return std::make_unique<GenUrls>();
}

std::unique_ptr<Command> make_gen_ints() {
  return std::make_unique<GenInts>();
}

}  // namespace bitsieve::cli
