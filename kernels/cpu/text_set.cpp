// A hash table whose buckets are cache lines, with the keys' bytes packed elsewhere. A large one is
// bound by its cache misses, so a new key should cost one.
#include "kernels/cpu/text_set.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "kernels/cpu/key_store.hpp"
#include "kernels/cpu/tuning.hpp"

namespace bitsieve::cpu {
namespace {

/// A key's place in the store, below the top bits of its hash. The hash's next byte is its tag.
struct Entry {
  static constexpr u64 place_mask = (u64{1} << KeyStore::place_bits) - 1;

  u64 word;
  u8 tag;

  static Entry of(u64 hash, u64 place = 0) {
    return {(hash & ~place_mask) | place, static_cast<u8>(hash >> tag_shift)};
  }
  [[nodiscard]] u64 hash() const { return (word & ~place_mask) | u64{tag} << tag_shift; }

 private:
  static constexpr unsigned tag_shift = KeyStore::place_bits - 8;
};

class alignas(64) Bucket {
 public:
  static constexpr unsigned slots = 7;

  [[nodiscard]] unsigned size() const { return static_cast<unsigned>(head_ >> 8 * slots); }
  [[nodiscard]] bool is_full() const { return size() == slots; }
  [[nodiscard]] Entry at(unsigned slot) const {
    return {words_[slot], static_cast<u8>(head_ >> 8 * slot)};
  }

  void add(Entry entry) {
    words_[size()] = entry.word;
    head_ += (u64{entry.tag} << 8 * size()) + (u64{1} << 8 * slots);
  }

  /// Whether `test(place)` holds for any entry that has the hash of this one.
  template <class Test>
  bool any_like(Entry wanted, const Test& test) const {
    constexpr u64 ones = ~u64{0} / 255;
    const u64 differences = head_ ^ (ones * wanted.tag);
    const u64 filled = (u64{1} << 8 * size()) - 1;
    // The top bit of each zero byte, and now and then of one more.
    for (u64 same = (differences - ones) & ~differences & ones << 7 & filled; same != 0;
         same &= same - 1) {
      const u64 place = words_[std::countr_zero(same) / 8] ^ wanted.word;
      if (place <= Entry::place_mask && test(place)) return true;
    }
    return false;
  }

 private:
  u64 head_ = 0;  ///< a byte for each tag, and the size above them
  std::array<u64, slots> words_{};
};

/// An entry goes into the first bucket with room, from the one that its hash picks.
class Table {
 public:
  explicit Table(u64 buckets) : buckets_(storage_.take(buckets)) {
    std::fill(buckets_.begin(), buckets_.end(), Bucket());
  }

  [[nodiscard]] std::span<Bucket> buckets() const { return buckets_; }
  [[nodiscard]] Bucket* home_of(Entry entry) const {
    return &buckets_[core::scale(entry.hash(), buckets_.size())];
  }
  [[nodiscard]] Bucket* after(Bucket* bucket) const {
    return bucket == &buckets_.back() ? buckets_.data() : bucket + 1;
  }

  /// Homes follow the order of the hashes, so both tables are walked nearly in order.
  void add_all(const Table& other) const {
    for (const Bucket& from : other.buckets_) {
      for (unsigned slot = 0; slot < from.size(); ++slot) {
        Bucket* to = home_of(from.at(slot));
        while (to->is_full()) to = after(to);
        to->add(from.at(slot));
      }
    }
  }

 private:
  Buffer<Bucket> storage_;
  std::span<Bucket> buckets_;
};

class HashedTextSet final : public TextSet {
 public:
  void expect_growth(double factor) override { growth_ = factor; }

  bool make_room(Keys keys, u64 most_bytes) override {
    most_bytes = std::min(most_bytes, KeyStore::most_bytes);
    const u64 bytes = store_.bytes_with(keys) + table_.buckets().size_bytes();
    return bytes <= most_bytes && make_buckets(size_ + keys.size(), most_bytes - bytes);
  }

  void add_new(Keys keys, std::span<const u64> hashes, std::span<u8> fresh) override {
    make_buckets(size_ + keys.size(), unlimited);
    search(keys, hashes, [&](std::size_t i, Bucket* vacancy) {
      fresh[i] = vacancy != nullptr;
      if (vacancy == nullptr) return;
      vacancy->add(Entry::of(hashes[i], store_.store(keys[i])));
      ++size_;
    });
  }

  void contains(Keys keys, std::span<const u64> hashes, std::span<u8> found) const override {
    search(keys, hashes, [&](std::size_t i, Bucket* vacancy) { found[i] = vacancy == nullptr; });
  }

 private:
  /// Null if the key is there, and otherwise the bucket where it belongs.
  [[nodiscard]] Bucket* find_vacancy(std::string_view key, Entry entry, Bucket* bucket) const {
    const auto is_key = [&](u64 place) { return store_.key_at(place) == key; };
    for (; !bucket->any_like(entry, is_key); bucket = table_.after(bucket)) {
      if (!bucket->is_full()) return bucket;
    }
    return nullptr;
  }

  /// Calls `visit(i, vacancy)` for each key in turn. Its bucket is fetched well ahead, and then
  /// what that leads to. Prefetches in bursts are slower: no other work overlaps their page walks.
  template <class Visit>
  void search(Keys keys, std::span<const u64> hashes, const Visit& visit) const {
    constexpr std::size_t distance = text_fetch_distance;
    std::array<Bucket*, 2 * distance> homes{};
    for (std::size_t i = 0; i < keys.size() + 2 * distance; ++i) {
      if (const std::size_t now = i - 2 * distance; now < keys.size())
        visit(now, find_vacancy(keys[now], Entry::of(hashes[now]), homes[now % homes.size()]));
      if (const std::size_t soon = i - distance; soon < keys.size()) {
        const Bucket* home = homes[soon % homes.size()];
        const bool is_known = home->any_like(Entry::of(hashes[soon]), [&](u64 place) {
          store_.prefetch(place, keys[soon].size());
          return true;
        });
        __builtin_prefetch(home + (home->is_full() && !is_known));
      }
      if (i < keys.size())
        __builtin_prefetch(homes[i % homes.size()] = table_.home_of(Entry::of(hashes[i])));
    }
  }

  /// Skipping sizes saves their rehashing. The hint may be wrong, so it is trusted only so far.
  bool make_buckets(u64 keys, u64 spare_bytes) {
    constexpr u64 most_load = 5;
    const u64 size = table_.buckets().size();
    if (keys <= most_load * size) return true;
    const u64 needed = core::divide_up(keys, most_load);
    const u64 least = std::max(needed, size + size / 2);
    const double growth = growth_ <= 1 || growth_ > 16 ? 3 : 1.1 * growth_;
    const u64 hoped = std::max(least, static_cast<u64>(static_cast<double>(needed) * growth));
    const u64 affordable = spare_bytes / sizeof(Bucket);
    if (least > affordable) return false;
    // The keys' bytes need the other half.
    Table larger(std::clamp(affordable / 2, least, hoped));
    larger.add_all(table_);
    table_ = std::move(larger);
    return true;
  }

  KeyStore store_;
  Table table_{1};
  u64 size_ = 0;
  double growth_ = 1;
};

}  // namespace

std::unique_ptr<TextSet> make_text_set() {
  return std::make_unique<HashedTextSet>();
}

}  // namespace bitsieve::cpu
