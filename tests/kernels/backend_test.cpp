// The one suite that every backend must pass.
#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <random>

#include "host/engine/run.hpp"
#include "tests/kernels/backend_fixture.hpp"
#include "tests/support/expected.hpp"

namespace bitsieve::test {
namespace {

using Keys = std::vector<u64>;

constexpr u64 max64 = std::numeric_limits<u64>::max();
constexpr u64 two_to_32 = u64{1} << 32;
constexpr u64 two_to_63 = u64{1} << 63;

Keys operator+(Keys keys, const Keys& more) {
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

Keys shuffled(Keys keys) {
  std::shuffle(keys.begin(), keys.end(), std::mt19937_64(keys.size()));
  return keys;
}

Keys sorted(Keys keys) {
  std::sort(keys.begin(), keys.end());
  return keys;
}

/// `count` draws from `distinct` values that lie far apart.
Keys few_distinct(std::size_t count, std::size_t distinct, u64 seed) {
  const Keys values = random_keys(distinct, 0, max64, seed);
  Keys keys = random_keys(count, 0, distinct - 1, seed);
  for (u64& key : keys) key = values[key];
  return keys;
}

template <class Key>
u64 widen(Key key, bool is_signed) {
  return is_signed ? static_cast<u64>(static_cast<std::make_signed_t<Key>>(key)) : key;
}

class AnyBackend : public BackendTest {
 protected:
  /// Tries the keys in both orders, as a stream and as arrays of both widths.
  void check(const Keys& keys) {
    engine::with_threads({.threads = GetParam().threads}, [&] {
      for (const bool is_signed : {false, true}) {
        SCOPED_TRACE(is_signed ? "signed" : "unsigned");
        const Histogram expected(keys, is_signed);
        check_stream(keys, is_signed, expected);
        check_array(keys, is_signed, expected);

        const std::vector<u32> narrow(keys.begin(), keys.end());
        Keys widened;
        for (const u32 key : narrow) widened.push_back(widen(key, is_signed));
        check_array(narrow, is_signed, Histogram(widened, is_signed));
      }
    });
  }

 private:
  /// Over the suite both ways meet every selection, without doubling the work.
  bool toss() { return coin_() % 2 == 0; }

  void check_stream(const Keys& keys, bool is_signed, const Histogram& expected) {
    for (const Selection selection : selections) {
      const Query query{selection, is_signed, toss()};
      ASSERT_EQ(run_tally(*backend, keys, query), expected.result(selection, query.descending))
          << "stream, selection " << static_cast<int>(selection);
    }
    ASSERT_EQ(fill_tally(*backend, keys, core::Depth::seen_again)->summarize(is_signed),
              expected.summary());
  }

  template <class Key>
  void check_array(const std::vector<Key>& keys, bool is_signed, const Histogram& expected) {
    for (const Selection selection : selections) {
      const bool in_place = toss();
      std::vector<Key> out = in_place ? keys : std::vector<Key>(keys.size());
      Result result;
      result.counts.resize(selection == Selection::counts ? keys.size() : 0);
      out.resize(backend->select(
          ArrayJob<Key>{in_place ? out : keys, out, result.counts, selection, is_signed}));
      for (const Key key : out) result.keys.push_back(widen(key, is_signed));
      result.counts.resize(std::min(result.counts.size(), out.size()));
      ASSERT_EQ(result, expected.result(selection))
          << 8 * sizeof(Key) << "-bit array, selection " << static_cast<int>(selection);
    }
  }

  std::mt19937 coin_{1};
};

TEST_P(AnyBackend, NoKeysAndFew) {
  for (const Keys& keys : {Keys{}, Keys{0}, Keys{max64}, Keys{7, 7}, Keys{3, 1, 2, 3, 3}})
    check(keys);
}

TEST_P(AnyBackend, EdgesOfEveryType) {
  const Keys edges{0,
                   1,
                   two_to_32 / 2 - 1,
                   two_to_32 / 2,
                   two_to_32 - 1,
                   two_to_32,
                   two_to_63 - 1,
                   two_to_63,
                   max64 - 1,
                   max64};
  check(shuffled(edges + edges + Keys{5, max64}));
}

TEST_P(AnyBackend, DenseKeysWithRepeats) {
  check(random_keys(20'000, 12'345, 60'000, 1));
}

TEST_P(AnyBackend, DenseKeysAcrossEveryWrapAround) {
  for (const u64 middle : {u64{0}, two_to_32 / 2, two_to_32, two_to_63}) {
    check(random_keys(4000, middle - 9000, 20'000, middle));
  }
}

TEST_P(AnyBackend, EveryValueOfARangeThatEndsAtAWordOrATile) {
  for (const std::size_t count : {63, 64, 65, 8191, 8192, 8193}) {
    Keys keys(count);
    std::iota(keys.begin(), keys.end(), 100);
    check(shuffled(keys + Keys{keys.back(), keys.back(), keys.front()}));
  }
}

TEST_P(AnyBackend, ManyCopiesOfEachValue) {
  check(random_keys(20'000, 1000, 199, 2));
  check(random_keys(30'000, 0, 2999, 3));
}

TEST_P(AnyBackend, SparseKeys) {
  const Keys keys = random_keys(8000, 0, max64, 4);
  check(shuffled(keys + Keys(keys.begin(), keys.begin() + 500)));
}

TEST_P(AnyBackend, FewDistinctKeysFarApart) {
  for (const std::size_t distinct : {1, 2, 16, 40}) check(few_distinct(6000, distinct, distinct));
}

TEST_P(AnyBackend, OneKeyAmongDenseOnesIsVeryFrequent) {
  for (const std::size_t copies : {300, 9000}) {
    check(shuffled(random_keys(10'000, 0, 50'000, 5) + Keys(copies, 31'337)));
  }
}

TEST_P(AnyBackend, SomeKeysAmongSparseOnesAreFrequent) {
  check(shuffled(random_keys(9000, 0, max64, 5) + few_distinct(7000, 3, 1) + Keys(2000, max64)));
}

TEST_P(AnyBackend, SortedAndReversedKeys) {
  const Keys keys = sorted(random_keys(6000, 0, 100'000, 6));
  check(keys);
  check({keys.rbegin(), keys.rend()});
  check(keys + Keys{0});
}

TEST_P(AnyBackend, FarOutliersComeLast) {
  check(random_keys(10'000, two_to_32, 30'000, 7) + Keys{max64, 0, two_to_63, max64});
}

TEST_P(AnyBackend, TheStreamChangesItsCharacter) {
  check(Keys(3000, 9) + random_keys(5000, two_to_63, 9000, 8) + random_keys(3000, 0, max64, 9) +
        Keys(3000, max64));
}

TEST_P(AnyBackend, RandomMixtures) {
  for (u64 seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    const u64 base = random() >> random() % 64;
    Keys keys;
    for (u64 part = random() % 4; part < 4; ++part) {
      const u64 first = base + (random() >> (random() % 2 == 0 ? 48 : random() % 64));
      const u64 reach = random() >> (random() % 4 == 0 ? random() % 64 : 47 + random() % 17);
      keys = keys + random_keys(random() % 4000, first, reach, random());
    }
    check(seed % 2 == 0 ? shuffled(keys) : keys);
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, AnyBackend, testing::ValuesIn(backend_cases()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace bitsieve::test
