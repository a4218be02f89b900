// A large filter is bound by how many cache misses are under way at once. So keys go in steps:
// while one step's sectors are used, the next step's are prefetched.
#include "kernels/cpu/simd/bloom_ops.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "kernels/cpu/tuning.hpp"
#include "kernels/support/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/bloom_ops.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/bloom_aim-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::cpu::HWY_NAMESPACE {
namespace {

/// Whether the sector held all of the probe's bits, which it sets if asked to.
template <bool Set>
HWY_INLINE bool probe_sector(core::Sector& sector, u64 probe) {
#if HWY_TARGET == HWY_SCALAR
  const bool held = core::holds(sector, probe);
  if constexpr (Set) core::set_bits(sector, probe);
  return held;
#else
  // core::probe_bit for a vector of words.
  constexpr auto shifts = [] {
    std::array<u32, core::sector_words> each{};
    for (u32 word = 0; word < each.size(); ++word) each[word] = core::probe_shift(word);
    return each;
  }();
  const hn::CappedTag<u32, core::sector_words> d;
  const auto halves = hn::BitCast(d, hn::Set(hn::Repartition<u64, decltype(d)>(), probe));
  bool held = true;
  for (std::size_t at = 0; at < core::sector_words; at += hn::Lanes(d)) {
    const auto places = hn::And(hn::Shr(halves, hn::LoadU(d, shifts.data() + at)), hn::Set(d, 31));
    const auto bits = hn::Shl(hn::Set(d, 1), places);
    const auto words = hn::Load(d, sector.words + at);
    held &= hn::AllTrue(d, hn::TestBit(words, bits));
    if constexpr (Set) hn::Store(hn::Or(words, bits), d, sector.words + at);
  }
  return held;
#endif
}

/// The probes numbered from `first` on.
struct Probes {
  u32 first;
  u32 count;
};

/// Some keys' probes, and where they fall: all their first ones, then all their second ones.
struct Step {
  std::array<u64, bloom_step_probes> probes;
  std::array<core::Sector*, bloom_step_probes> sectors{};
  std::size_t keys = 0;

  template <class Key>
  HWY_INLINE void aim(BloomView filter, const Key* HWY_RESTRICT from, std::size_t count,
                      Probes wanted) {
    keys = count;
    std::size_t done = 0;
#if HWY_TARGET == HWY_AVX2
    const WordTag d;
    const auto start = hn::Set(d, reinterpret_cast<u64>(filter.sectors));
    constexpr std::size_t lanes = hn::MaxLanes(d);
    // One loop would be so long a chain that its rounds could not overlap.
    done = count - count % lanes;
    std::array<u64, bloom_step_probes> lows;
    std::array<u64, bloom_step_probes> highs;
    for (std::size_t i = 0; i < done; i += lanes) {
      const HashVector hashes = hashes_of(from + i);
      hn::StoreU(hashes.low, d, &lows[i]);
      hn::StoreU(hashes.high, d, &highs[i]);
    }
    for (u32 number = 0; number < wanted.count; ++number) {
      u64* const own = &probes[number * count];
      for (std::size_t i = 0; i < done; i += lanes)
        hn::StoreU(randoms_at(hn::LoadU(d, &highs[i]), wanted.first + number), d, own + i);
      for (std::size_t i = 0; i < done; i += lanes) {
        const auto slices = slices_of(filter.shape, hn::LoadU(d, &lows[i]));
        const auto places = lower_times(slices, filter.shape.slice_sectors) +
                            sectors_in_slices(filter.shape, hn::LoadU(d, own + i));
        hn::StoreU(start + hn::ShiftLeft<5>(places), d,
                   reinterpret_cast<u64*>(&sectors[number * count + i]));
      }
    }
#endif
    for (u32 number = 0; number < wanted.count; ++number) {
      for (std::size_t i = done, at = number * count; i < count; ++i) {
        const core::Hash hash = core::hash_of(from[i]);
        const u64 probe = core::probe_of(hash.high, wanted.first + number);
        probes[at + i] = probe;
        sectors[at + i] = filter.sectors +
                          u64{filter.shape.slice_of(hash.low)} * filter.shape.slice_sectors +
                          filter.shape.sector_in_slice(probe);
      }
    }
  }
};

/// Calls `answer(key, held)` for each key in turn, once all of its probes are done.
template <bool Set, class Key, class Answer>
HWY_INLINE void sweep(BloomView filter, std::span<const Key> keys, Probes probes,
                      const Answer& answer) {
  // Whole vectors of keys, where a step has room for that.
  const std::size_t step_keys = std::bit_floor(bloom_step_probes / probes.count);
  std::array<Step, 2> steps;
  Step* ready = steps.data();
  Step* coming = ready + 1;
  for (std::size_t first = 0; first < keys.size(); std::swap(ready, coming)) {
    const std::size_t count = ready->keys;
    // The hardware does not get round to the keys while the sectors keep it busy.
    prefetch(keys.data() + first + 4 * step_keys, step_keys);
    coming->aim(filter, keys.data() + first + count,
                std::min(step_keys, keys.size() - first - count), probes);
    core::Sector* const* unfetched = coming->sectors.data();
    core::Sector* const* const end = unfetched + coming->keys * probes.count;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) {
      bool held = true;
      for (u32 number = 0; number < probes.count; ++number) {
        __builtin_prefetch(*unfetched++);  // past the end they are stale, which does no harm
        held &= probe_sector<Set>(*ready->sectors[number * count + i],
                                  ready->probes[number * count + i]);
      }
      answer(first + i, held);
    }
    while (unfetched < end) __builtin_prefetch(*unfetched++);
    first += count;
  }
}

template <class Key>
void add(BloomView filter, std::span<const Key> keys, u8* fresh) {
  const Probes all{0, filter.shape.probes};
  if (fresh != nullptr)
    return sweep<true>(filter, keys, all, [=](std::size_t key, bool held) { fresh[key] = !held; });
  const auto ignore = [](std::size_t /*key*/, bool /*held*/) {};
  // A constant lets the compiler drop the loop over the probes.
  all.count == 1 ? sweep<true>(filter, keys, {0, 1}, ignore)
                 : sweep<true>(filter, keys, all, ignore);
}

/// The first probe turns away nearly every stranger, so only the keys that pass it get the others.
template <class Key>
void contains(BloomView filter, std::span<const Key> keys, u8* found) {
  constexpr std::size_t round_keys = 32 * bloom_step_probes;
  const u32 later_probes = filter.shape.probes - 1;
  const std::size_t round = later_probes == 0 ? keys.size() : round_keys;
  while (!keys.empty()) {
    const std::span<const Key> some = keys.first(std::min(round, keys.size()));
    keys = keys.subspan(some.size());
    sweep<false>(filter, some, {0, 1}, [=](std::size_t key, bool held) { found[key] = held; });
    if (later_probes == 0) return;

    std::array<Key, round_keys> passed;
    std::array<u16, round_keys> places;
    std::size_t count = 0;
    for (std::size_t i = 0; i < some.size(); ++i) {
      passed[count] = some[i];
      places[count] = static_cast<u16>(i);
      count += found[i];
    }
    sweep<false, Key>(filter, {passed.data(), count}, {1, later_probes},
                      [&](std::size_t key, bool held) { found[places[key]] = held; });
    found += some.size();
  }
}

template <class Key>
bool contains_one(BloomView filter, Key key) {
  const core::Hash hash = core::hash_of(key);
  core::Sector* const slice = core::slice_at(filter, filter.shape.slice_of(hash.low));
  for (u32 number = 0; number < filter.shape.probes; ++number) {
    const u64 probe = core::probe_of(hash.high, number);
    if (!probe_sector<false>(slice[filter.shape.sector_in_slice(probe)], probe)) return false;
  }
  return true;
}

template <class Key>
void find_parts(core::BloomShape shape, unsigned shift, std::span<const Key> keys,
                u8* HWY_RESTRICT parts, u32* HWY_RESTRICT counts) {
  constexpr std::size_t step_keys = 128;
  for (std::size_t first = 0; first < keys.size(); first += step_keys) {
    const std::size_t end = std::min(first + step_keys, keys.size());
    prefetch(keys.data() + first + 4 * step_keys, step_keys);
    std::size_t done = first;
#if HWY_TARGET == HWY_AVX2
    const hn::Rebind<u8, WordTag> bytes;
    constexpr std::size_t lanes = hn::MaxLanes(bytes);
    const WordTag d;
    std::array<u64, step_keys> lows;
    done = end - (end - first) % lanes;
    for (std::size_t i = first; i < done; i += lanes)
      hn::StoreU(hashes_of(&keys[i]).low, d, &lows[i - first]);
    for (std::size_t i = first; i < done; i += lanes) {
      const WordVector slices = slices_of(shape, hn::LoadU(d, &lows[i - first]));
      hn::StoreU(hn::TruncateTo(bytes, hn::ShiftRightSame(slices, shift)), bytes, parts + i);
    }
#endif
    for (std::size_t i = done; i < end; ++i)
      parts[i] = static_cast<u8>(shape.slice_of(core::hash_of(keys[i]).low) >> shift);
#pragma GCC unroll 8
    for (std::size_t i = first; i < end; ++i) ++counts[parts[i]];
  }
}

template <class Key>
void deal(std::span<const Key> keys, const u8* parts, u32* HWY_RESTRICT cursors,
          Key* HWY_RESTRICT grouped) {
  for_each_key(keys, keys.data() + block_keys<Key>, [&](Key key) HWY_ATTR {
    Key* place = grouped + cursors[*parts++]++;
    *place = key;
    // There are too many streams for the hardware.
    __builtin_prefetch(reinterpret_cast<char*>(place) + 64);
  });
}

SectorCensus count(std::span<const core::Sector> sectors) {
  SectorCensus census;
  for (const core::Sector& sector : sectors) {
    u64 held = 1;
    for (const u32 word : sector.words) {
      held *= core::popcount(word);
      census.set_bits += core::popcount(word);
    }
    census.held_probes += held;
  }
  return census;
}

template <class Key>
constexpr BloomOps<Key> ops{add<Key>, contains<Key>, contains_one<Key>, find_parts<Key>, deal<Key>};

const auto* tables() {
  static constexpr std::tuple all{ops<u64>, ops<i64>, ops<core::Hash>, &count};
  return &all;
}

}  // namespace
}  // namespace bitsieve::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bitsieve::cpu {

BITSIEVE_DISPATCH_TABLES

template <class Key>
const BloomOps<Key>& bloom_ops() {
  return best<BloomOps<Key>>();
}
template const BloomOps<u64>& bloom_ops();
template const BloomOps<i64>& bloom_ops();
template const BloomOps<core::Hash>& bloom_ops();

SectorCensus count_sectors(std::span<const core::Sector> sectors) {
  return best<decltype(&count_sectors)>()(sectors);
}

}  // namespace bitsieve::cpu
#endif
