// Sorting arrays in memory, beside VQSort.
// Usage: bench_arrays LIBHWY_CONTRIB [KEYS [SHAPE...]]
#include <fmt/format.h>

#include <string>

#include "bench/library.hpp"
#include "bench/main.hpp"
#include "bench/shapes.hpp"
#include "bench/timing.hpp"
#include "bitsieve/arrays.hpp"

namespace bitsieve::bench {
namespace {

template <class Key>
auto find_vqsort(const Library& peer) {
  struct Ascending {};
  const auto sort = peer.find<void(Key*, std::size_t, Ascending)>(
      sizeof(Key) == sizeof(u32) ? "_ZN3hwy6VQSortEPjmNS_13SortAscendingE"
                                 : "_ZN3hwy6VQSortEPmmNS_13SortAscendingE");
  return [sort](std::span<Key> keys) { sort(keys.data(), keys.size(), {}); };
}

template <class Key>
void time_shape(const Shape& shape, u64 count, const Library& peer) {
  const std::vector<Key> keys = make_keys<Key>(shape, count);
  const auto vqsort = find_vqsort<Key>(peer);
  for (const Selection selection : {Selection::distinct, Selection::all}) {
    std::vector<Key> expected;
    std::vector<Key> actual;
    const Trial theirs = [&] {
      expected = keys;
      return seconds_for([&] {
        vqsort(expected);
        if (selection == Selection::all) return;
        expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
      });
    };
    const auto ours = [&](unsigned threads) -> Trial {
      return [&, threads] {
        actual = keys;
        const Execution execution{Device::cpu, threads};
        const double seconds = seconds_for(
            [&] { actual.resize(select<Key>(actual, selection, actual, {}, execution)); });
        if (actual != expected) throw Error("the results differ");
        return seconds;
      };
    };
    const auto rounds = static_cast<int>(std::clamp<u64>(100'000'000 / count, 9, 101));
    const std::vector<double> times = race({theirs, ours(1), ours(2)}, rounds);
    fmt::print("| {} | {} | {:.3f} | {:.3f} | {:.2f}x | {:.3f} | {:.2f}x |\n", shape.name,
               selection == Selection::all ? "all" : "distinct", 1e3 * times[0], 1e3 * times[1],
               times[0] / times[1], 1e3 * times[2], times[0] / times[2]);
  }
}

void run(const Arguments& given) {
  const std::vector<std::string>& arguments = given.words;
  if (arguments.empty()) throw UsageError("usage: bench_arrays LIBHWY_CONTRIB [KEYS [SHAPE...]]");
  const Library peer(arguments[0], LM_ID_NEWLM);
  const auto count = static_cast<u64>(given.number(1, 1e8));
  fmt::print(
      "| keys | kept | VQSort ms | 1 thread ms | ratio | 2 threads ms | ratio |\n"
      "| --- | --- | --- | --- | --- | --- | --- |\n");
  for (const Shape& shape : shapes()) {
    if (arguments.size() > 2 && std::count(arguments.begin(), arguments.end(), shape.name) == 0)
      continue;
    shape.wide ? time_shape<u64>(shape, count, peer) : time_shape<u32>(shape, count, peer);
  }
}

}  // namespace
}  // namespace bitsieve::bench

int main(int argc, char** argv) {
  return bitsieve::bench::run_main(bitsieve::bench::run, {argc, argv});
}
