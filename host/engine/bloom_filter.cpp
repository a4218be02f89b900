// The public face of engine::Filter.
#include <fmt/format.h>

#include <algorithm>

#include "bitsieve/bloom.hpp"
#include "host/engine/key_list.hpp"
#include "host/engine/run.hpp"
#include "host/io/file_lock.hpp"
#include "host/io/keys.hpp"

namespace bitsieve {
namespace {

using Strings = std::span<const std::string_view>;

/// Calls `integers(keys)`, or `strings(keys, first)` for one stretch after another, spelled as
/// keys.
template <class OnIntegers, class OnStrings>
void dispatch(const engine::Filter& filter, const Execution& execution, BloomFilter::Keys keys,
              const OnIntegers& integers, const OnStrings& strings) {
  const KeyType type = filter.spec().type;
  if (std::holds_alternative<Strings>(keys) == io::is_numeric(type)) {
    throw UsageError(fmt::format("the filter takes {} keys", name_of(type)));
  }
  const auto work = [&]<class Key>(std::span<const Key> all) {
    if constexpr (std::is_integral_v<Key>) {
      integers(all);
    } else {
      constexpr std::size_t stretch_keys = std::size_t{1} << 13;  // their hashes stay in the cache
      io::KeySpellings spellings;
      std::vector<std::string_view> spelled;
      for (std::size_t first = 0; first < all.size(); first += stretch_keys) {
        Strings stretch = all.subspan(first, std::min(stretch_keys, all.size() - first));
        if (type == KeyType::email) {
          spellings.clear();
          spelled.clear();
          for (const std::string_view key : stretch) spelled.push_back(spellings.email(key));
          stretch = spelled;
        }
        strings(stretch, first);
      }
    }
  };
  engine::with_threads(execution.threads, [&] { std::visit(work, keys); });
}

void check_answers(BloomFilter::Keys keys, std::span<u8> answers) {
  if (std::visit([](auto span) { return span.size(); }, keys) != answers.size()) {
    throw UsageError("there must be one answer for each key");
  }
}

}  // namespace

BloomFilter::BloomFilter(const FilterSpec& spec, const Execution& execution)
    : BloomFilter(std::make_unique<engine::Filter>(spec, engine::make_backend(execution)),
                  execution) {}

BloomFilter::BloomFilter(std::unique_ptr<engine::Filter> filter, Execution execution)
    : filter_(std::move(filter)), execution_(std::move(execution)) {}

BloomFilter BloomFilter::load(const std::string& path, const Execution& execution) {
  io::Source source(path);
  return {
      std::make_unique<engine::Filter>(io::read_filter(source), engine::make_backend(execution)),
      execution};
}

BloomFilter::BloomFilter(BloomFilter&& other) noexcept = default;
BloomFilter& BloomFilter::operator=(BloomFilter&& other) noexcept = default;
BloomFilter::~BloomFilter() = default;

void BloomFilter::add(Keys keys) {
  engine::HashedKeys hashed;
  dispatch(
      *filter_, execution_, keys, [&](FilterKeys integers) { filter_->add(integers); },
      [&](Strings strings, std::size_t /*first*/) {
        filter_->hash(strings, hashed);
        filter_->add(hashed);
      });
}

void BloomFilter::add_new(Keys keys, std::span<std::uint8_t> fresh) {
  check_answers(keys, fresh);
  engine::HashedKeys hashed;
  dispatch(
      *filter_, execution_, keys, [&](FilterKeys integers) { filter_->add_new(integers, fresh); },
      [&](Strings strings, std::size_t first) {
        filter_->hash(strings, hashed);
        filter_->add_new(hashed, 0, fresh.subspan(first, strings.size()));
      });
}

void BloomFilter::may_contain(Keys keys, std::span<std::uint8_t> found) const {
  check_answers(keys, found);
  const engine::FilterList list(*filter_);
  engine::KeyList::Scratch scratch;
  dispatch(
      *filter_, execution_, keys, [&](FilterKeys integers) { filter_->contains(integers, found); },
      [&](Strings strings, std::size_t first) {
        list.covers(strings, found.subspan(first, strings.size()), scratch);
      });
}

FilterInfo BloomFilter::info() const {
  return filter_->info();
}

void BloomFilter::save(const std::string& path) const {
  const io::FileLock lock(path, execution_);
  filter_->save(path);
}

}  // namespace bitsieve
