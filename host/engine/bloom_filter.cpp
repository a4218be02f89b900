// The public face of engine::Filter.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "bitsieve/bloom.hpp"
#include "host/engine/arguments.hpp"
#include "host/engine/filter_merge.hpp"
#include "host/engine/key_list.hpp"
#include "host/engine/run.hpp"
#include "host/io/file_lock.hpp"
#include "host/io/keys.hpp"

namespace bitsieve {
namespace {

/// Keys go through in stretches whose hashes stay in the cache.
constexpr std::size_t stretch_keys = std::size_t{1} << 12;

struct Stretch {
  std::size_t first = 0;
  std::size_t count = 0;
  Buffer<std::string_view> found;
  std::span<const std::string_view> keys;
  engine::KeyList::Scratch scratch;
  std::vector<std::string_view> spelled;
  io::KeySpellings spellings;
};

/// A key means what it would as a line of a file.
std::string_view spell(std::string_view key, KeyType type, io::KeySpellings& spellings) {
  if (type == KeyType::email) return spellings.email(key);
  const io::ParsedLine parsed = io::parse_line(key, io::notation_of(type));
  if (!parsed.value) {
    throw UsageError(fmt::format("the filter takes {} keys, and {} {}", name_of(type),
                                 io::quote(key),
                                 parsed.problem.empty() ? "is blank" : parsed.problem));
  }
  return spellings.integer(*parsed.value, parsed.signs.negative);
}

template <IntegerKey Key>
std::string_view spell(Key key, KeyType type, io::KeySpellings& spellings) {
  if (type == KeyType::ipv4 && !std::in_range<u32>(key))
    throw UsageError(fmt::format("the filter takes ipv4 keys, and {} is none", key));
  if (type != KeyType::text) return spellings.integer(static_cast<u64>(key), std::cmp_less(key, 0));
  const fmt::format_int digits(key);
  return spellings.copy({digits.data(), digits.size()});
}

/// `take(item, room)` gives an item its next keys, and returns how many.
template <class Take, class... Stages>
void pass_stretches(std::size_t size, const Execution& execution, const Take& take,
                    const Stages&... stages) {
  std::size_t next = 0;
  const auto load = [&](Stretch& item) {
    item.first = next;
    item.count = next == size ? 0 : take(item, std::min(stretch_keys, size - next));
    next += item.count;
    return item.count > 0;
  };
  const ThreadScope scope(size <= stretch_keys || thread_count() == 1, execution.check_interrupt);
  run_pipeline<Stretch>(load, stages...);
}

template <class Key>
void spell_all(std::span<const Key> keys, KeyType type, Stretch& item) {
  if constexpr (!std::is_integral_v<Key>) {
    item.keys = keys;
    if (type == KeyType::text) return;
  }
  item.spellings.clear();
  item.spelled.clear();
  for (const Key key : keys) item.spelled.push_back(spell(key, type, item.spellings));
  item.keys = item.spelled;
}

/// Calls `direct(keys, first)` for one batch of the integers after another, as 64 bits.
template <class Key, class Direct>
void pass_integers(std::span<const Key> keys, const Execution& execution, const Direct& direct) {
  constexpr bool are_wide = sizeof(Key) == sizeof(u64);
  constexpr u64 cached_keys = u64{1} << 16;
  constexpr u64 shared_keys = u64{1} << 20;  // enough for many threads
  constexpr u64 budget_per_key = 256;        // a large batch is copied, at up to 18 bytes a key
  const u64 batch_keys = std::min(
      are_wide              ? unlimited
      : thread_count() == 1 ? cached_keys
                            : shared_keys,
      execution.memory == 0 ? unlimited : std::max(cached_keys, execution.memory / budget_per_key));
  Buffer<i64> storage;
  for (u64 first = 0, count = 0; first < keys.size(); first += count) {
    if (first > 0) check_interrupt();
    count = std::min(batch_keys, keys.size() - first);
    if constexpr (are_wide) {
      direct(keys.subspan(first, count), first);
    } else {
      const std::span<i64> wide = storage.take(count);
      for_each_share(count, cached_keys,
                     [&](u64 at, u64 some) { std::copy_n(&keys[first + at], some, &wide[at]); });
      direct(std::span<const i64>(wide), first);
    }
  }
}

/// Hands integers that the filter takes as they are to `direct`, and all else to the stages.
template <class Direct, class... Stages>
void pass_keys(KeyType type, const BloomFilter::Keys& keys, const Execution& execution,
               const Direct& direct, const Stages&... stages) {
  const auto pass = [&]<class All>(const All& all) {
    if constexpr (std::is_same_v<All, StringStream>) {
      const auto take = [&](Stretch& item, std::size_t room) {
        return all.read(item.found.take(room));
      };
      const auto spell = [&](Stretch& item) {
        spell_all<std::string_view>(item.found.take(item.count), type, item);
      };
      pass_stretches(all.size(), execution, take, in_parallel(spell), stages...);
    } else {
      constexpr bool are_integers = std::is_integral_v<typename All::value_type>;
      if (are_integers && (type == KeyType::phone || type == KeyType::email))
        throw UsageError(fmt::format("the filter takes {} keys, which are strings", name_of(type)));
      if constexpr (are_integers) {
        if (type == KeyType::integer) return pass_integers(all, execution, direct);
      }
      const auto spell = [&](Stretch& item) {
        spell_all(all.subspan(item.first, item.count), type, item);
      };
      pass_stretches(
          all.size(), execution, [](Stretch& /*item*/, std::size_t room) { return room; },
          in_parallel(spell), stages...);
    }
  };
  engine::with_threads(execution, [&] { std::visit(pass, keys); });
}

auto hashing(const engine::Filter& filter) {
  return in_parallel([&](Stretch& item) { filter.hash(item.keys, item.scratch.hashed); });
}

}  // namespace

BloomFilter::BloomFilter(const FilterSpec& spec, const Execution& execution)
    : BloomFilter(std::make_unique<engine::Filter>(spec, engine::make_backend(execution),
                                                   engine::FilterAllowance(execution)),
                  execution) {}

BloomFilter::BloomFilter(std::unique_ptr<engine::Filter> filter, Execution execution)
    : filter_(std::move(filter)), execution_(std::move(execution)) {}

BloomFilter BloomFilter::load(const std::string& path, const Execution& execution) {
  io::Source source(path);
  return {std::make_unique<engine::Filter>(source, engine::make_backend(execution),
                                           engine::FilterAllowance(execution)),
          execution};
}

BloomFilter::BloomFilter(const BloomFilter& other)
    : BloomFilter(std::make_unique<engine::Filter>(other.filter_->image(), other.filter_->backend(),
                                                   engine::FilterAllowance(other.execution_)),
                  other.execution_) {}
BloomFilter::BloomFilter(BloomFilter&& other) noexcept = default;
BloomFilter& BloomFilter::operator=(const BloomFilter& other) {
  if (this != &other) *this = BloomFilter(other);
  return *this;
}
BloomFilter& BloomFilter::operator=(BloomFilter&& other) noexcept = default;
BloomFilter::~BloomFilter() = default;

void BloomFilter::add(const Keys& keys) {
  pass_keys(
      spec().type, keys, execution_,
      [&](FilterKeys integers, u64 /*first*/) { filter_->add(integers); }, hashing(*filter_),
      in_order([&](const Stretch& item) { filter_->add(item.scratch.hashed); }));
}

void BloomFilter::add_new(const Keys& keys, std::span<std::uint8_t> fresh) {
  engine::check_answers(keys, fresh);
  pass_keys(
      spec().type, keys, execution_,
      [&](FilterKeys integers, u64 first) {
        filter_->add_new(integers, fresh.subspan(first, size_of(integers)));
      },
      hashing(*filter_), in_order([&](const Stretch& item) {
        filter_->add_new(item.scratch.hashed, 0, fresh.subspan(item.first, item.keys.size()));
      }));
}

void BloomFilter::may_contain(const Keys& keys, std::span<std::uint8_t> found) const {
  engine::check_answers(keys, found);
  const engine::FilterList list(*filter_);
  pass_keys(
      spec().type, keys, execution_,
      [&](FilterKeys integers, u64 first) {
        filter_->contains(integers, found.subspan(first, size_of(integers)));
      },
      in_parallel([&](Stretch& item) {
        list.covers(item.keys, found.subspan(item.first, item.keys.size()), item.scratch);
      }));
}

template <class Key>
bool BloomFilter::may_contain_one(Key key) const {
  if constexpr (std::is_integral_v<Key>) {
    if (spec().type == KeyType::integer) return filter_->contains(core::hash_of(key));
  } else {
    if (spec().type == KeyType::text)
      return filter_->contains(core::hash_bytes(key.data(), key.size()));
  }
  u8 found = 0;
  may_contain(std::span<const Key>(&key, 1), {&found, 1});
  return found != 0;
}

bool BloomFilter::may_contain(std::string_view key) const {
  return may_contain_one(key);
}

bool BloomFilter::may_contain(const Integer& key) const {
  return std::visit([&](auto value) { return may_contain_one(value); }, key);
}

BloomFilter BloomFilter::operator|(const BloomFilter& other) const {
  io::FilterImage merged = filter_->image();
  engine::merge_into(merged, other.filter_->image(), "the filters");
  engine::check_promise(merged);
  return {std::make_unique<engine::Filter>(std::move(merged), filter_->backend(),
                                           engine::FilterAllowance(execution_)),
          execution_};
}

const FilterSpec& BloomFilter::spec() const {
  return filter_->spec();
}

FilterInfo BloomFilter::info() const {
  return filter_->info();
}

void BloomFilter::save(const std::string& path) const {
  engine::with_threads(execution_, [&] {
    const io::FileLock lock(path, execution_);
    filter_->save(path);
  });
}

}  // namespace bitsieve
