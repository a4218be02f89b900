#pragma once

#include <algorithm>
#include <deque>
#include <string>
#include <vector>

#include "bitsieve/bloom.hpp"
#include "host/python/keys.hpp"

namespace bitsieve::python {

/// Reads a list's strings where they lie. That is safe only while the GIL is held, which is
/// therefore let go between batches.
class ListReader {
 public:
  explicit ListReader(nb::handle list) : list_(list) {}

  [[nodiscard]] std::size_t position() const { return next_; }

  /// The next keys, at least one of them.
  BloomFilter::Keys next_batch(std::size_t most) {
    constexpr std::size_t batch_keys = std::size_t{1} << 19;
    constexpr std::size_t converted_keys = std::size_t{1} << 14;
    if (static_cast<std::size_t>(PySequence_Fast_GET_SIZE(list_.ptr())) < next_ + most)
      throw std::runtime_error("the list of keys shrank while it was read");
    items_ = {PySequence_Fast_ITEMS(list_.ptr()), next_ + most};
    if (bytes_at_hand(items_[next_]))
      return StringStream(std::min(most, batch_keys), [this](auto room) { return read(room); });

    digits_.clear();
    converted_.resize(std::min(most, converted_keys));
    for (std::string_view& key : converted_) {
      const nb::handle item = items_[next_++];
      const std::optional<std::string_view> text = read_string(item);
      key = text ? *text : digits_.emplace_back(to_text(read_key(item), KeyType::integer));
    }
    return converted_;
  }

 private:
  /// Runs on any thread, and so stops at a key that Python would have to convert.
  std::size_t read(std::span<std::string_view> room) {
    constexpr std::size_t ahead = 64;
    const std::span<PyObject* const> items = items_.subspan(next_);
    std::size_t count = 0;
    for (; count < room.size(); ++count) {
      const auto* const later =
          reinterpret_cast<const char*>(items[std::min(count + ahead, items.size() - 1)]);
      __builtin_prefetch(later);
      __builtin_prefetch(later + 64);
      const std::optional<std::string_view> key = bytes_at_hand(items[count]);
      if (!key) break;
      room[count] = *key;
    }
    next_ += count;
    return count;
  }

  nb::handle list_;
  std::span<PyObject* const> items_;
  std::size_t next_ = 0;
  std::deque<std::string> digits_;
  std::vector<std::string_view> converted_;
};

}  // namespace bitsieve::python
