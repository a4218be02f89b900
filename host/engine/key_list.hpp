// The lists that `match` looks keys up in.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "host/engine/exact_set.hpp"
#include "host/engine/filter.hpp"
#include "host/io/formats.hpp"
#include "host/io/text_reader.hpp"

namespace bitsieve::engine {

class KeyList {
 public:
  using Keys = std::span<const std::string_view>;

  /// One thread's working memory.
  struct Scratch {
    HashedKeys hashed;
    std::vector<u64> hashes;
    std::vector<std::string_view> domains;
    std::vector<std::size_t> owners;
    std::vector<u8> found;
    std::vector<u64> numbers;
  };

  virtual ~KeyList() = default;

  /// Whether each key is in the list or, for mail addresses, under a domain that is.
  void covers(Keys keys, std::span<u8> found, Scratch& scratch) const;

  [[nodiscard]] virtual std::string describe() const = 0;

 private:
  virtual void contains(Keys keys, std::span<u8> found, Scratch& scratch) const = 0;
  [[nodiscard]] virtual bool has_domains() const = 0;
};

/// A view; the filter must outlive it.
class FilterList final : public KeyList {
 public:
  explicit FilterList(const Filter& filter) : filter_(filter) {}
  [[nodiscard]] std::string describe() const override { return filter_.describe(); }

 private:
  void contains(Keys keys, std::span<u8> found, Scratch& scratch) const override;
  [[nodiscard]] bool has_domains() const override { return filter_.has_domains(); }

  const Filter& filter_;
};

/// A list file in any of its forms. Two lists must agree on the key type before either is read as
/// lines, so opening and loading are apart.
class ListFile {
 public:
  ListFile(const std::string& path, std::optional<Format> format, std::shared_ptr<Backend> backend);

  /// The key type that the file has or implies.
  [[nodiscard]] std::optional<KeyType> type() const;
  [[nodiscard]] bool is_filter() const { return filter_.has_value(); }

  /// `rules` are those of the lines that will be looked up. The list lasts as long as this object.
  const KeyList& load(io::TextRules rules, const std::optional<Column>& column,
                      const Execution& execution);

 private:
  Table find_table(const io::TextRules& rules, const std::optional<Column>& column,
                   const Execution& execution);

  io::FormattedSource file_;
  bool is_binary_;
  std::shared_ptr<Backend> backend_;
  std::optional<Filter> filter_;
  std::unique_ptr<KeyList> list_;
};

/// Throws if a file holds another type of key than the one in use.
void check_key_type(const std::string& file, KeyType held, KeyType used);

/// For a job that passes lines on.
io::TextRules line_rules(const Input& input, KeyType type, const Execution& execution);

}  // namespace bitsieve::engine
