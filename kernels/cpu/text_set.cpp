// Linear probing over hashes and pointers, with the keys' bytes packed elsewhere.
#include "kernels/cpu/text_set.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "kernels/support/buffer.hpp"

namespace bitsieve::cpu {
namespace {

/// Copies of keys, each behind its length. They never move.
class KeyStore {
 public:
  const char* store(std::string_view key) {
    const auto length = static_cast<u32>(key.size());
    if (free_.size() < sizeof(length) + length) {
      page_bytes_ = std::min(4 * page_bytes_, 4 * huge_page_bytes);
      free_ = pages_.emplace_back().take(std::max(page_bytes_, sizeof(length) + length));
    }
    char* stored = free_.data();
    std::memcpy(stored, &length, sizeof(length));
    key.copy(stored + sizeof(length), length);
    free_ = free_.subspan(sizeof(length) + length);
    return stored;
  }

  static std::string_view key_at(const char* stored) {
    u32 length = 0;
    std::memcpy(&length, stored, sizeof(length));
    return {stored + sizeof(length), length};
  }

 private:
  std::vector<Buffer<char>> pages_;
  std::span<char> free_;
  std::size_t page_bytes_ = std::size_t{8} << 10;
};

class HashedTextSet final : public TextSet {
 public:
  HashedTextSet() { resize(6); }

  void add_new(Keys keys, std::span<const u64> hashes, std::span<u8> fresh) override {
    while (4 * (size_ + keys.size()) > 3 * slots_.size()) resize(64 - shift_ + 1);
    for_each_prefetched(hashes, [&](std::size_t i) {
      Slot& slot = find(keys[i], hashes[i]);
      fresh[i] = slot.stored == nullptr;
      if (slot.stored != nullptr) return;
      slot = {hashes[i], store_.store(keys[i])};
      ++size_;
    });
  }

  void contains(Keys keys, std::span<const u64> hashes, std::span<u8> found) const override {
    for_each_prefetched(
        hashes, [&](std::size_t i) { found[i] = find(keys[i], hashes[i]).stored != nullptr; });
  }

 private:
  struct Slot {
    u64 hash;
    const char* stored;  ///< null in an empty slot
  };

  /// The first slot from `at` on that is empty or has this hash.
  [[nodiscard]] std::size_t candidate(u64 hash, std::size_t at) const {
    const std::size_t mask = slots_.size() - 1;
    while (slots_[at & mask].stored != nullptr && slots_[at & mask].hash != hash) ++at;
    return at & mask;
  }

  /// The key's slot, or the empty one where it belongs.
  [[nodiscard]] Slot& find(std::string_view key, u64 hash) const {
    std::size_t at = candidate(hash, hash >> shift_);
    while (slots_[at].stored != nullptr && KeyStore::key_at(slots_[at].stored) != key)
      at = candidate(hash, at + 1);
    return slots_[at];
  }

  /// A lookup misses the cache twice, for the slot and then for the bytes that it points to.
  template <class Visit>
  void for_each_prefetched(std::span<const u64> hashes, const Visit& visit) const {
    constexpr std::size_t distance = 16;
    for (std::size_t i = 0; i < hashes.size() + 2 * distance; ++i) {
      if (i < hashes.size()) {
        const std::size_t home = hashes[i] >> shift_;
        __builtin_prefetch(&slots_[home]);
        __builtin_prefetch(&slots_[(home + 3) & (slots_.size() - 1)]);
      }
      if (i - distance < hashes.size()) {
        const u64 hash = hashes[i - distance];
        if (const char* stored = slots_[candidate(hash, hash >> shift_)].stored) {
          __builtin_prefetch(stored);
          __builtin_prefetch(stored + 63);
        }
      }
      if (i >= 2 * distance) visit(i - 2 * distance);
    }
  }

  /// A slot's place follows the top bits of its hash, so both tables are walked nearly in order.
  void resize(unsigned bits) {
    Buffer<Slot> table;
    const std::span<Slot> slots = table.take(std::size_t{1} << bits);
    std::fill(slots.begin(), slots.end(), Slot{});
    shift_ = 64 - bits;
    for (const Slot& slot : slots_) {
      if (slot.stored == nullptr) continue;
      std::size_t at = slot.hash >> shift_;
      while (slots[at].stored != nullptr) at = (at + 1) & (slots.size() - 1);
      slots[at] = slot;
    }
    table_ = std::move(table);
    slots_ = slots;
  }

  KeyStore store_;
  Buffer<Slot> table_;
  std::span<Slot> slots_;
  unsigned shift_ = 0;
  u64 size_ = 0;
};

}  // namespace

std::unique_ptr<TextSet> make_text_set() {
  return std::make_unique<HashedTextSet>();
}

}  // namespace bitsieve::cpu
