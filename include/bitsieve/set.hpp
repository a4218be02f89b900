// Exact sets of integers, in memory and in files.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "bitsieve/execution.hpp"
#include "bitsieve/files.hpp"
#include "bitsieve/types.hpp"

namespace bitsieve {

class Set;
namespace device {
struct Insides;
}

/// Holds any int64 and uint64 values, and compares them by value whatever type they come as. It
/// takes from 16 bytes a member for scattered ones down to one bit a value for dense ones, and it
/// stays on the device that its execution names.
///
/// Const functions may run on many threads at once; a change must run alone.
class IntSet {
 public:
  using Keys = std::variant<std::span<const std::uint32_t>, std::span<const std::int32_t>,
                            std::span<const std::uint64_t>, std::span<const std::int64_t>>;

  IntSet() : IntSet(Execution{}) {}
  explicit IntSet(const Execution& execution);
  /// The keys may come in any order, and repeat.
  explicit IntSet(Keys keys, const Execution& execution = {});
  /// The union of the input's files, in any format.
  static IntSet load(const Input& input, const Execution& execution = {});

  IntSet(const IntSet& other);
  IntSet(IntSet&& other) noexcept;
  IntSet& operator=(const IntSet& other);
  IntSet& operator=(IntSet&& other) noexcept;
  ~IntSet();

  // Large batches are the quickest: a key far from all members moves the set's directory.
  void add(Keys keys);
  void remove(Keys keys);

  /// Answers are one byte a key, 0 or 1.
  void contains(Keys keys, std::span<std::uint8_t> found) const;
  template <IntegerKey Key>
  [[nodiscard]] bool contains(Key key) const {
    return contains_one(
        std::conditional_t<std::is_signed_v<Key>, std::int64_t, std::uint64_t>{key});
  }

  [[nodiscard]] IntSet combine(SetOperation operation, const IntSet& other) const;
  /// The size that `combine` would give.
  [[nodiscard]] std::uint64_t count(SetOperation operation, const IntSet& other) const;
  IntSet& update(SetOperation operation, const IntSet& other);

  IntSet operator&(const IntSet& other) const { return combine(SetOperation::set_and, other); }
  IntSet operator|(const IntSet& other) const { return combine(SetOperation::set_or, other); }
  IntSet operator^(const IntSet& other) const { return combine(SetOperation::set_xor, other); }
  IntSet operator-(const IntSet& other) const { return combine(SetOperation::set_minus, other); }
  IntSet& operator&=(const IntSet& other) { return update(SetOperation::set_and, other); }
  IntSet& operator|=(const IntSet& other) { return update(SetOperation::set_or, other); }
  IntSet& operator^=(const IntSet& other) { return update(SetOperation::set_xor, other); }
  IntSet& operator-=(const IntSet& other) { return update(SetOperation::set_minus, other); }
  bool operator==(const IntSet& other) const {
    return size() == other.size() && count(SetOperation::set_and, other) == size();
  }

  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] std::uint64_t bytes() const;
  [[nodiscard]] std::optional<Integer> min() const;
  [[nodiscard]] std::optional<Integer> max() const;

  /// Whether `Key` holds every member.
  template <IntegerKey Key>
  [[nodiscard]] bool fits() const;
  /// Writes the members ascending to the front of `out`. Throws unless they fit.
  template <IntegerKey Key>
  void copy_to(std::span<Key> out) const;
  template <IntegerKey Key>
  [[nodiscard]] std::vector<Key> to_vector() const {
    std::vector<Key> members(size());
    copy_to<Key>(members);
    return members;
  }

  /// In the format that is named, or that the path's ending implies; `.txt` and `.csv` imply text.
  /// Otherwise in one that `load` recognises: 32-bit Roaring if the members fit, and else .npy.
  void save(const Output& output) const;

 private:
  friend struct device::Insides;
  struct Context;
  IntSet(std::shared_ptr<const Context> context, std::unique_ptr<Set> set);
  [[nodiscard]] bool contains_one(const Integer& key) const;

  std::shared_ptr<const Context> context_;
  std::unique_ptr<Set> set_;
};

struct SetJob {
  SetOperation operation = SetOperation::set_or;
  /// Each file is a set. `set_xor` keeps the members of an odd number of them, and `set_minus`
  /// those of the first alone.
  Input input{};
  /// A Roaring input that it replaces gives it its format, unless the ending implies another.
  Output output{};
  bool count_only = false;  ///< write the result's size instead of its members
};

Report combine_files(const SetJob& job, const Execution& execution = {});

}  // namespace bitsieve
