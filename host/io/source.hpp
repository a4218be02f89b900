// The bytes of one input.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bitsieve/files.hpp"
#include "host/io/file.hpp"

namespace bitsieve::io {

class Source {
 public:
  /// "-" is standard input.
  explicit Source(const std::string& path);

  /// Waits only for the first byte. Returns 0 at the end.
  std::size_t read_some(std::span<char> buffer);
  /// Falls short of filling the buffer only at the end.
  std::size_t read(std::span<char> buffer);
  /// Looks at the first bytes without using them up, and waits for no more than it needs.
  bool starts_with(std::string_view magic);
  /// The first bytes, fewer only if there are no more. They are not used up.
  std::string_view peek(std::size_t count);
  /// False for a pipe, whose end cannot be seen in advance.
  bool ends_with(std::string_view magic);
  /// Whether a read would return at once, after a brief wait for that.
  [[nodiscard]] bool wait_briefly() const;

  /// Known for a regular file.
  [[nodiscard]] std::optional<u64> size() const;
  [[nodiscard]] const std::string& name() const { return file_.name(); }
  [[nodiscard]] u64 bytes_read() const { return bytes_read_; }

 private:
  std::size_t read_file(std::span<char> buffer);
  bool peek_more();

  File file_;
  std::string peeked_;
  u64 bytes_read_ = 0;
  bool ended_ = false;
};

/// The paths to read, with "-" standing in for none.
std::vector<std::string> input_paths(const Input& input);

/// The inputs' total size, unless one is a pipe. Throws now for a file that is not there, instead
/// of after the work on those before it.
std::optional<u64> input_bytes(const Input& input);

bool is_same_file(const std::string& one, const std::string& another);

/// Whether `path` is one of the inputs, under any name.
bool is_an_input(const std::string& path, const Input& input);

}  // namespace bitsieve::io
