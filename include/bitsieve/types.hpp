// The vocabulary that every part of bitsieve shares.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>

namespace bitsieve {

template <class T>
concept IntegerKey = std::same_as<T, std::uint32_t> || std::same_as<T, std::int32_t> ||
    std::same_as<T, std::uint64_t> || std::same_as<T, std::int64_t>;

/// Which values a sort keeps.
enum class Selection {
  all,       ///< every value, duplicates included
  distinct,  ///< one copy of each value
  once,      ///< the values that occur exactly once
  repeated,  ///< one copy of each value that occurs more than once
  counts,    ///< one copy of each value, with how often it occurs
};

enum class SetOperation {
  set_and,    ///< the members of both sets
  set_or,     ///< of either
  set_xor,    ///< of exactly one
  set_minus,  ///< of the first and not the second
};

/// Any int64 or uint64 value. bitsieve returns the signed form for negative values only.
using Integer = std::variant<std::uint64_t, std::int64_t>;

struct Summary {
  std::uint64_t total = 0;
  std::uint64_t distinct = 0;
  std::uint64_t repeated = 0;  ///< distinct values that occur more than once
  std::optional<Integer> min;  ///< absent when there are no values
  std::optional<Integer> max;

  [[nodiscard]] std::uint64_t once() const { return distinct - repeated; }
  friend bool operator==(const Summary&, const Summary&) = default;
};

/// Bad input, a failed system or CUDA call, or a failed verification.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A request that no input could satisfy.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// A call to the operating system failed.
class SystemError : public Error {
 public:
  SystemError(const std::string& message, int error_number)
      : Error(message), number_(error_number) {}
  /// As in `errno`.
  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

/// The reader of the output went away, as `head` does.
class BrokenPipe : public Error {
 public:
  BrokenPipe() : Error("the output was closed by its reader") {}
};

}  // namespace bitsieve
