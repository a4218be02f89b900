// Putting one piece in order.
#pragma once

#include <optional>
#include <span>
#include <tuple>
#include <variant>

#include "kernels/cpu/job.hpp"
#include "kernels/cpu/piece.hpp"

namespace bitsieve::cpu {

// The forms that ordered keys take.
struct Bitmap {
  std::span<const u64> seen;
  std::span<const u64> again{};
  std::span<const u32> extras{};  ///< for each set bit, the copies beyond the first
  u64 extra_total = 0;
  std::span<const u32> repeats{};  ///< instead of `extras`, if few: the further copies, ascending
};
template <class Offset>
struct Sorted {
  std::span<const Offset> offsets;
};
struct Runs {
  std::span<u64> keys;
  std::span<u64> counts;  ///< their running sum, once duplicates are selected
};

using Form = std::variant<Bitmap, Sorted<u32>, Sorted<u64>, Runs>;

/// Works in three steps, so that a result's size, and with it its place, is known before it is
/// written: `load` a piece, `select` from it, and `write` the selection. Keeps its scratch memory
/// from piece to piece.
class Resolver {
 public:
  void load(const Piece& piece, Job& job);

  /// The loaded keys' plane if they are a bitmap, and otherwise nothing.
  [[nodiscard]] std::span<const u64> plane() const {
    const auto* bitmap = std::get_if<Bitmap>(&loaded_);
    return bitmap != nullptr ? bitmap->seen : std::span<const u64>();
  }
  /// The key that the plane's first bit stands for.
  [[nodiscard]] u64 start() const { return start_; }

  /// Returns the size of the result. Selections that need no counts may follow one another.
  u64 select(Selection selection);

  /// `counts` is empty unless they were selected.
  template <class Key>
  void write(std::span<Key> keys, std::span<u64> counts) const;

  /// The first and last key of a result that is not empty.
  [[nodiscard]] std::pair<u64, u64> outermost() const;

  /// Whether the result is held as runs, which may stand for far more keys than the piece stored.
  [[nodiscard]] bool holds_runs() const { return std::holds_alternative<Runs>(result_); }

  /// Writes the stretch of a result held as runs that starts at position `first`.
  template <class Key>
  void write_runs(u64 first, std::span<Key> keys, std::span<u64> counts) const;

 private:
  void load_form(const Cells& cells, Job& job);
  template <class Key>
  void load_form(const Bag<Key>& bag, Job& job);
  template <class Key>
  std::optional<Bag<Key>> thin_out(const Bag<Key>& bag, Job& job);
  template <class Key>
  void put_in_order(const Bag<Key>& bag, Job& job);
  template <class Key>
  Bitmap mark_with_extras(const Bag<Key>& bag, core::Range<Key> range);
  std::span<u64> zeroed_words(u64 count);

  Runs to_runs(const Bitmap& bitmap);
  template <class Offset>
  Runs to_runs(const Sorted<Offset>& sorted);
  static Runs to_runs(const Runs& runs) { return runs; }
  void convert_to_runs();

  u64 select_from(const Bitmap& bitmap, Selection selection);
  template <class Offset>
  u64 select_from(const Sorted<Offset>& sorted, Selection selection);
  u64 select_from(const Runs& runs, Selection selection);

  template <class T>
  struct Scratch {
    Buffer<T> thinned;
    Buffer<T> loaded;
    Buffer<T> derived;
  };
  template <class T>
  Scratch<T>& scratch() {
    return std::get<Scratch<T>>(scratch_);
  }

  u64 start_ = 0;  ///< the key that offset 0 and bit 0 stand for
  Form loaded_;
  Form result_;
  std::vector<Run<u64>> surplus_;  ///< further copies, by offset; only where repeats are kept
  u64 surplus_total_ = 0;
  std::tuple<Scratch<u32>, Scratch<u64>> scratch_;
  Buffer<u32> ranks_;
  Buffer<u64> run_keys_;
  Buffer<u64> run_counts_;
};

}  // namespace bitsieve::cpu
