// Every backend's sets, held against a shadow std::set after every operation.
#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <random>
#include <set>

#include "host/engine/run.hpp"
#include "kernels/reference/set.hpp"
#include "tests/kernels/backend_fixture.hpp"
#include "tests/support/expected.hpp"

namespace bitsieve::test {
namespace {

using Value = __int128_t;
using Shadow = std::set<Value>;
using Keys = std::vector<u64>;

constexpr std::array operations{SetOperation::set_and, SetOperation::set_or, SetOperation::set_xor,
                                SetOperation::set_minus};
constexpr u64 slice = core::set_slice_values;

template <class Key>
Value value_of(Key key, bool is_signed) {
  return is_signed ? Value{static_cast<std::make_signed_t<Key>>(key)} : Value{key};
}

Shadow combined(SetOperation operation, const Shadow& a, const Shadow& b) {
  Shadow result;
  const auto out = std::inserter(result, result.end());
  switch (operation) {
    case SetOperation::set_and:
      std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), out);
      break;
    case SetOperation::set_or: std::set_union(a.begin(), a.end(), b.begin(), b.end(), out); break;
    case SetOperation::set_xor:
      std::set_symmetric_difference(a.begin(), a.end(), b.begin(), b.end(), out);
      break;
    case SetOperation::set_minus:
      std::set_difference(a.begin(), a.end(), b.begin(), b.end(), out);
      break;
  }
  return result;
}

/// So many distinct keys of the slice that starts at `first`.
Keys draw_slice(u64 first, std::size_t count, u64 seed) {
  Keys keys(slice);
  std::iota(keys.begin(), keys.end(), first);
  std::shuffle(keys.begin(), keys.end(), std::mt19937_64(seed));
  keys.resize(count);
  return keys;
}

struct Shadowed {
  std::unique_ptr<Set> set;
  Shadow shadow;
};

class AnySet : public BackendTest {
 protected:
  void on_threads(const std::function<void()>& work) {
    engine::with_threads({.threads = GetParam().threads}, work);
  }

  template <class Key>
  Shadowed build(const std::vector<Key>& keys, bool is_signed = false) {
    Shadowed built{backend->make_set({std::span(keys), is_signed}), {}};
    for (const Key key : keys) built.shadow.insert(value_of(key, is_signed));
    return built;
  }

  static void check(const Set& set, const Shadow& shadow) {
    ASSERT_EQ(set.facts().size, shadow.size());
    const Keys expected(shadow.begin(), shadow.end());
    Keys members(expected.size());
    set.copy_to(std::span(members));
    ASSERT_TRUE(members == expected);
    if (shadow.empty()) return;
    ASSERT_EQ(set.facts().first_slice, static_cast<i64>(*shadow.begin() >> 16));
    ASSERT_EQ(set.facts().last_slice, static_cast<i64>(*shadow.rbegin() >> 16));

    Keys probes{0, ~u64{0}};
    for (std::size_t i = 0; i < expected.size(); i += 1 + expected.size() / 100) {
      probes.insert(probes.end(),
                    {expected[i] - 1, expected[i], expected[i] + 1, expected[i] + slice});
    }
    for (const bool is_signed : {false, true}) {
      check_lookups(set, shadow, probes, is_signed);
      check_lookups(set, shadow, std::vector<u32>(probes.begin(), probes.end()), is_signed);
    }
  }

  template <class Key>
  static void check_lookups(const Set& set, const Shadow& shadow, const std::vector<Key>& keys,
                            bool is_signed) {
    std::vector<u8> found(keys.size(), 7);
    set.contains({std::span(keys), is_signed}, found);
    for (std::size_t i = 0; i < keys.size(); ++i)
      ASSERT_EQ(found[i], shadow.count(value_of(keys[i], is_signed))) << keys[i];
    for (std::size_t i = 0; i < keys.size() && sizeof(Key) == sizeof(u64); i += 23)
      ASSERT_EQ(set.contains_one(keys[i], is_signed), found[i]) << keys[i];
  }

  static void check_operations(const Shadowed& a, const Shadowed& b) {
    for (const SetOperation operation : operations) {
      SCOPED_TRACE(static_cast<int>(operation));
      const Shadow expected = combined(operation, a.shadow, b.shadow);
      check(*a.set->combine(operation, *b.set), expected);
      if (operation != SetOperation::set_and) continue;
      EXPECT_EQ(a.set->count_common(*b.set), expected.size());
    }
  }
};

TEST_P(AnySet, HoldsTheEdgesOfEveryRange) {
  on_threads([&] {
    Keys edges;
    for (const int bit : {0, 16, 31, 32, 48, 63}) {
      const u64 power = u64{1} << bit;
      edges.insert(edges.end(), {power - 1, power, power + 1, -power - 1, -power, -power + 1});
    }
    const std::vector<u32> narrow(edges.begin(), edges.end());
    const std::array sets{build(Keys{}), build(edges), build(edges, true), build(narrow),
                          build(narrow, true)};
    for (std::size_t i = 0; i < sets.size(); ++i) {
      check(*sets[i].set, sets[i].shadow);
      check_operations(sets[i], sets[(i + 1) % sets.size()]);
    }
    check_operations(sets[0], sets[0]);
    check_operations(sets[1], sets[1]);
  });
}

TEST_P(AnySet, CombinesEveryFormWithEveryOther) {
  on_threads([&] {
    const std::vector<std::size_t> sizes{0, 1, 2, 3, 31, 65, 2048, 4096, 4097};
    std::vector<std::pair<std::size_t, std::size_t>> pairs{
        {65536, 65536}, {65536, 2}, {65535, 65536}, {700, 65536}};
    for (const std::size_t size : sizes) {
      for (const std::size_t other : sizes) pairs.emplace_back(size, other);
    }
    Keys a;
    Keys b;
    for (u64 i = 0; i < pairs.size(); ++i) {
      // With one seed, the smaller slice is part of the larger.
      const Keys more_a = draw_slice(i * slice, pairs[i].first, i);
      const Keys more_b = draw_slice(i * slice, pairs[i].second, i % 2 == 0 ? i : ~i);
      a.insert(a.end(), more_a.begin(), more_a.end());
      b.insert(b.end(), more_b.begin(), more_b.end());
    }
    // Sorting is tested elsewhere, and slow in the emulation.
    const auto adopt = [&](const Keys& keys) {
      return Shadowed{backend->make_set(copy_of(reference::make_set({std::span(keys)})->view())),
                      {keys.begin(), keys.end()}};
    };
    check_operations(adopt(a), adopt(b));
  });
}

TEST_P(AnySet, AnswersManyLookupsInANarrowSet) {
  const u64 first = -2 * slice;
  Keys members;
  for (const auto& [place, count] : {std::pair<u64, u64>{0, 2}, {1, 9000}, {3, slice}, {4, 300}}) {
    const Keys some = draw_slice(first + place * slice, count, place);
    members.insert(members.end(), some.begin(), some.end());
  }
  const Shadowed narrow = build(members, true);
  Keys probes(7 * slice / 3);
  for (u64 i = 0; i < probes.size(); ++i) probes[i] = first - slice + 3 * i;
  for (const bool is_signed : {false, true}) {
    check_lookups(*narrow.set, narrow.shadow, probes, is_signed);
    check_lookups(*narrow.set, narrow.shadow, std::vector<u32>(probes.begin(), probes.end()),
                  is_signed);
  }
}

TEST_P(AnySet, CombinesCrowdedListsOfAnyLength) {
  on_threads([&] {
    std::mt19937_64 random(1);
    std::array<Keys, 2> keys;
    for (u64 i = 0; i < 120; ++i) {
      const u64 reach = 1 + random() % 300;
      const u64 first = i * slice + (i % 2 == 0 ? 0 : slice - 1 - reach);
      for (Keys& own : keys) {
        const Keys more = random_keys(random() % (i % 3 == 0 ? 12 : 150), first, reach, random());
        own.insert(own.end(), more.begin(), more.end());
      }
    }
    check_operations(build(keys[0]), build(keys[1]));
  });
}

TEST_P(AnySet, IsBuiltFromArraysAndStreamsOfAnyShape) {
  on_threads([&] {
    Keys ascending(70'000);
    std::iota(ascending.begin(), ascending.end(), slice - 100);
    for (const Keys& keys :
         {random_keys(9000, slice - 5000, 12'000, 1), random_keys(9000, -u64{7000}, 14'000, 2),
          random_keys(3000, 77, 4'000'000, 3), random_keys(1500, 0, ~u64{0}, 4), Keys(5000, 9),
          ascending}) {
      const bool is_signed = keys[0] % 2 == 0;
      const Shadowed built = build(keys, is_signed);
      check(*built.set, built.shadow);
      if (keys.size() > 10'000) continue;
      check(*fill_tally(*backend, keys, core::Depth::seen)->to_set(is_signed), built.shadow);
      const Shadowed narrow = build(std::vector<u32>(keys.begin(), keys.end()), !is_signed);
      check(*narrow.set, narrow.shadow);
      EXPECT_EQ(drain(*built.set).keys, Keys(built.shadow.begin(), built.shadow.end()));
    }
  });
}

TEST_P(AnySet, FollowsItsShadowThroughManyUpdates) {
  on_threads([&] {
    std::mt19937_64 random(2);
    Shadowed changing = build(random_keys(300, -20 * slice, 60 * slice, 3), true);
    for (int step = 0; step < 40; ++step) {
      SCOPED_TRACE(step);
      const u64 first = (random() % 9 - 4) * 6 * slice - random() % 3000;
      const u64 count = step % 8 == 0 ? 9000 : random() % 40;
      const Shadowed change =
          build(random_keys(count, first, step % 3 == 0 ? 2 * slice : 7000, random()), true);
      const SetOperation operation = operations.at(1 + random() % 3);
      update(changing.set, operation, *change.set);
      changing.shadow = combined(operation, changing.shadow, change.shadow);
      check(*changing.set, changing.shadow);
      if (step % 5 != 0) continue;
      update(changing.set, SetOperation::set_minus, *change.set);
      changing.shadow = combined(SetOperation::set_minus, changing.shadow, change.shadow);
      check(*changing.set, changing.shadow);
    }
    update(changing.set, SetOperation::set_xor, *changing.set);
    check(*changing.set, {});
  });
}

TEST_P(AnySet, CombinesWithASetOfAnotherBackend) {
  const Keys keys = random_keys(6000, 0, 2 * slice, 1);
  const Shadowed foreign{reference::make_set({std::span(keys)}), {keys.begin(), keys.end()}};
  const Shadowed own = build(random_keys(6000, slice, slice / 2, 2));
  check_operations(own, foreign);
  check_operations(foreign, own);
}

INSTANTIATE_TEST_SUITE_P(Backends, AnySet, testing::ValuesIn(backend_cases()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace bitsieve::test
