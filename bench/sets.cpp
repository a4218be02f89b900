// Sets in memory, beside CRoaring.
// Usage: bench_sets LIBROARING [SCALE [SHAPE...]]
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "bench/croaring.hpp"
#include "bench/main.hpp"
#include "bench/shapes.hpp"
#include "bench/timing.hpp"
#include "bitsieve/set.hpp"

namespace bitsieve::bench {
namespace {

constexpr u64 max32 = ~u32{0};

constexpr std::array operations{
    std::pair{"and", SetOperation::set_and}, std::pair{"or", SetOperation::set_or},
    std::pair{"xor", SetOperation::set_xor}, std::pair{"andnot", SetOperation::set_minus}};

/// Each set is drawn by the recipe, with a seed of its own.
std::vector<Shape> set_shapes() {
  const auto draws = [](double count, u64 max) {
    return IntRecipe{.count = static_cast<u64>(count), .max = max};
  };
  return {
      {"1e8-below-1e9", false, draws(1e8, 999'999'999)},
      {"1e8-uint32", false, draws(1e8, max32)},
      {"1e7-below-1e7", false, draws(1e7, 9'999'999)},
      {"1e7-below-2e8", false, draws(1e7, 199'999'999)},
      {"1e7-uint32", false, draws(1e7, max32)},
      {"1e6-uint32", false, draws(1e6, max32)},
      {"1e5-uint32", false, draws(1e5, max32)},
      {"1e3-uint32", false, draws(1e3, max32)},
      {"1e3-below-1e5", false, draws(1e3, 99'999)},
      {"1e7-zipf", false, {.count = 10'000'000, .distribution = Distribution::zipf}},
      {"1e7-full", false, draws(1e7, 499'999)},
      {"1e7-clustered-64",
       true,
       {.count = 10'000'000, .max = u64{1} << 40, .distribution = Distribution::clustered}},
      {"1e6-uint64", true, draws(1e6, ~u64{0})},
  };
}

template <class Key>
class Contest {
 public:
  Contest(const Library& library, Shape shape, double scale) : peer_(library), name_(shape.name) {
    const auto count = static_cast<u64>(static_cast<double>(shape.recipe.count) * scale);
    // Small sets take turns, or the branch predictor would learn them by heart.
    keys_.resize(std::clamp<u64>(200'000 / count, 2, 200));
    for (std::vector<Key>& keys : keys_) {
      ++shape.recipe.seed;
      keys = make_keys<Key>(shape, count);
      std::copy_n(keys_[0].begin(), count / 16, keys.begin());  // sparse sets share members too
    }
  }

  void run() {
    const int few_rounds = keys_[0].size() >= 10'000'000 ? 1 : 3;
    std::vector<Bitmap> theirs;
    std::array<std::vector<IntSet>, 2> on_threads;
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      theirs.push_back(build_tidily(i));
      for (const unsigned threads : {1, 2}) on_threads.at(threads - 1).push_back(build(i, threads));
    }
    const auto ours = [&](std::size_t i, unsigned threads) -> const IntSet& {
      return on_threads[threads - 1][i];
    };

    std::vector<u8> expected(keys_[1].size());
    std::vector<u8> found(expected.size());
    time(
        "contains", few_rounds, [&](auto i) { peer_.contains(theirs[i], keys_[i + 1], expected); },
        [&](auto i, auto threads) { ours(i, threads).contains(keys_[i + 1], found); });
    require(found == expected);

    for (const auto& named : operations) {
      const auto their_way = [&, call = peer_.operation(named.first)](auto i) {
        return call(theirs[i], theirs[i + 1]);
      };
      const auto our_way = [&](auto i, auto threads) {
        return ours(i, threads).combine(named.second, ours(i + 1, threads));
      };
      time(named.first, 7, their_way, our_way);
      require_same(our_way(0, 2), their_way(0));
    }
    const auto count_common = peer_.common_counter();
    time(
        "count and", 7, [&](auto i) { count_common(theirs[i].get(), theirs[i + 1].get()); },
        [&](auto i, auto threads) {
          return ours(i, threads).count(SetOperation::set_and, ours(i + 1, threads));
        });
    std::vector<Key> out(keys_[0].size());
    time(
        "extract", 7, [&](auto i) { peer_.copy_to(theirs[i], out.data()); },
        [&](auto i, auto threads) { ours(i, threads).template copy_to<Key>(out); });
    require_same(ours(0, 1), parse_saved(ours(0, 1)));
    // Last, because it leaves the heap in a state that slows CRoaring down.
    time(
        "build", few_rounds, [&](auto i) { return peer_.build(keys_[i]); },
        [&](auto i, auto threads) { return build(i, threads); });
  }

 private:
  using Bitmap = typename CRoaring<Key>::Bitmap;

  [[nodiscard]] IntSet build(std::size_t which, unsigned threads) const {
    return IntSet(keys_.at(which), {Device::cpu, threads});
  }

  /// From ascending keys, CRoaring's containers lie in order in memory.
  [[nodiscard]] Bitmap build_tidily(std::size_t which) const {
    Bitmap bitmap = peer_.build(build(which, 1).template to_vector<Key>());
    peer_.optimize(bitmap);
    return bitmap;
  }

  /// Making a result and freeing it both count.
  template <class Theirs, class Ours>
  void time(std::string_view work, int rounds, const Theirs& theirs, const Ours& ours) const {
    const auto trial = [&](auto once) -> Trial {
      return [once, pairs = keys_.size() - 1] {
        constexpr double least_seconds = 2e-3;
        for (u64 repeats = pairs;; repeats *= 4) {
          const double seconds = seconds_for([&] {
            for (u64 i = 0; i < repeats; ++i) static_cast<void>(once(i % pairs));
          });
          if (seconds >= least_seconds) return seconds / static_cast<double>(repeats);
        }
      };
    };
    const std::vector<double> times =
        race({trial(theirs), trial([&](auto i) { return ours(i, 1); }),
              trial([&](auto i) { return ours(i, 2); })},
             rounds);
    fmt::print("| {} | {} | {:.4g} | {:.2f}x | {:.2f}x |\n", name_, work, 1e3 * times[0],
               times[0] / times[1], times[0] / times[2]);
  }

  [[nodiscard]] Bitmap parse_saved(const IntSet& set) const {
    const std::string path =
        std::filesystem::temp_directory_path() / fmt::format("bench-{}", getpid());
    set.save({path, sizeof(Key) == sizeof(u64) ? Format::roaring64 : Format::roaring});
    std::ostringstream bytes;
    bytes << std::ifstream(path).rdbuf();
    std::filesystem::remove(path);
    return peer_.parse(bytes.view());
  }

  void require_same(const IntSet& ours, const Bitmap& theirs) const {
    require(theirs != nullptr);
    std::vector<Key> expected(peer_.size(theirs));
    peer_.copy_to(theirs, expected.data());
    require(ours.to_vector<Key>() == expected);
  }

  void require(bool same) const {
    if (!same) throw Error(fmt::format("{}: the results differ", name_));
  }

  CRoaring<Key> peer_;
  std::string_view name_;
  std::vector<std::vector<Key>> keys_;
};

void run(const Arguments& given) {
  const std::vector<std::string>& arguments = given.words;
  if (arguments.empty()) throw UsageError("usage: bench_sets LIBROARING [SCALE [SHAPE...]]");
  const Library library(arguments[0], LM_ID_BASE);
  const double scale = given.number(1, 1);
  fmt::print(
      "| sets | work | CRoaring ms | 1 thread | 2 threads |\n| --- | --- | --- | --- | --- |\n");
  for (const Shape& shape : set_shapes()) {
    if (arguments.size() > 2 && std::count(arguments.begin(), arguments.end(), shape.name) == 0)
      continue;
    // Each shape gets a process, and so a heap, of its own.
    if (fork() == 0) {
      return shape.wide ? Contest<u64>(library, shape, scale).run()
                        : Contest<u32>(library, shape, scale).run();
    }
    if (int status = 0; wait(&status) < 0 || status != 0) throw Error("a shape failed");
  }
}

}  // namespace
}  // namespace bitsieve::bench

int main(int argc, char** argv) {
  return bitsieve::bench::run_main(bitsieve::bench::run, {argc, argv});
}
