#include "host/engine/key_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/io/integer_reader.hpp"
#include "host/io/npy.hpp"

namespace bitsieve::engine {
namespace {

class ExactList final : public KeyList {
 public:
  explicit ExactList(const Execution& execution) : set_(execution) {}

  void read_lines(io::Source& source, const io::LineRules& rules, const Execution& execution) {
    struct Item : io::KeyedLines {
      Scratch scratch;
    };
    const auto hash = [&](Item& item) { set_.hash(item.keys, item.scratch.hashes); };
    const auto store = [&](Item& item) {
      add(item.keys, item.scratch);
      has_domains_ =
          has_domains_ || (rules.type == KeyType::email &&
                           std::any_of(item.keys.begin(), item.keys.end(), io::is_domain));
    };
    io::ReadProgress progress(source.size(), execution);
    io::read_keyed_lines<Item>(source, rules, progress, in_parallel(hash), in_order(store));
  }

  void read_array(io::Source& source, const Execution& execution) {
    io::KeySpellings spellings;
    std::vector<std::string_view> keys;
    Scratch scratch;
    const auto store = [&](std::span<const u64> values, io::Signs signs) {
      spellings.clear();
      keys.clear();
      for (const u64 value : values)
        keys.push_back(spellings.integer(value, signs.negative && static_cast<i64>(value) < 0));
      set_.hash(keys, scratch.hashes);
      add(keys, scratch);
    };
    io::read_npy(source, execution, {.in_order = store});
  }

  [[nodiscard]] std::string describe() const override {
    return fmt::format("exact list (keys: {})", size_);
  }

 private:
  void add(Keys keys, Scratch& scratch) {
    scratch.found.resize(keys.size());
    set_.add_new(keys, scratch.hashes, scratch.found);
    size_ += static_cast<u64>(std::count(scratch.found.begin(), scratch.found.end(), 1));
  }

  void contains(Keys keys, std::span<u8> found, Scratch& scratch) const override {
    set_.hash(keys, scratch.hashes);
    set_.contains(keys, scratch.hashes, found);
  }
  [[nodiscard]] bool has_domains() const override { return has_domains_; }

  ExactSet set_;
  u64 size_ = 0;
  bool has_domains_ = false;
};

/// An emptied filter and an empty list have the same bytes, so only the name can tell them apart.
void refuse_if_possibly_emptied(io::Source& source) {
  constexpr std::array list_endings{".txt", ".list", ".csv", ".tsv"};
  const auto named_so = [&](const char* ending) { return source.name().ends_with(ending); };
  if (!source.peek(1).empty() || source.name() == "/dev/null" ||
      std::any_of(list_endings.begin(), list_endings.end(), named_so))
    return;
  throw Error(
      fmt::format("{} is empty, as a damaged Bloom filter would be; an empty list needs a name "
                  "that ends in .txt, or one blank line",
                  source.name()));
}

}  // namespace

void KeyList::covers(Keys keys, std::span<u8> found, Scratch& scratch) const {
  contains(keys, found, scratch);
  if (!has_domains()) return;
  scratch.domains.clear();
  scratch.owners.clear();
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (found[i] != 0) continue;
    io::for_each_covering_domain(keys[i], [&](std::string_view domain) {
      scratch.domains.push_back(domain);
      scratch.owners.push_back(i);
    });
  }
  scratch.found.resize(scratch.domains.size());
  contains(scratch.domains, scratch.found, scratch);
  for (std::size_t i = 0; i < scratch.owners.size(); ++i)
    found[scratch.owners[i]] |= scratch.found[i];
}

void FilterList::contains(Keys keys, std::span<u8> found, Scratch& scratch) const {
  filter_.hash(keys, scratch.hashed);
  filter_.contains(scratch.hashed, found);
}

ListFile::ListFile(const std::string& path, const std::shared_ptr<Backend>& backend)
    : source_(path) {
  is_npy_ = path.ends_with(".npy") || source_.starts_with(io::npy_magic);
  if (is_npy_) return;
  refuse_if_possibly_emptied(source_);
  if (io::looks_like_filter(source_)) filter_.emplace(io::read_filter(source_), backend);
}

std::optional<KeyType> ListFile::type() const {
  if (filter_) return filter_->spec().type;
  return is_npy_ ? std::optional(KeyType::integer) : std::nullopt;
}

const KeyList& ListFile::load(const io::LineRules& rules, const Execution& execution) {
  check_key_type(name(), type().value_or(rules.type), rules.type);
  if (filter_) return *(list_ = std::make_unique<FilterList>(*filter_));
  auto list = std::make_unique<ExactList>(execution);
  is_npy_ ? list->read_array(source_, execution) : list->read_lines(source_, rules, execution);
  return *(list_ = std::move(list));
}

void check_key_type(const std::string& file, KeyType held, KeyType used) {
  if (held == used) return;
  throw Error(fmt::format("{} holds {} keys, and the key type in use is {}", file, name_of(held),
                          name_of(used)));
}

io::LineRules line_rules(const Input& input, KeyType type) {
  if (input.format.value_or(Format::text) != Format::text)
    throw UsageError("only lines of text can be read here");
  return {type, input.type ? io::Prefixes::allowed : io::Prefixes::ambiguous};
}

}  // namespace bitsieve::engine
