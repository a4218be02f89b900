#include "host/io/source.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

namespace bitsieve::io {
namespace {

struct stat input_status(const std::string& path) {
  struct stat status {};
  if ((path == "-" ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status)) != 0) {
    throw_errno("open", path == "-" ? "standard input" : path);
  }
  return status;
}

}  // namespace

Source::Source(const std::string& path)
    : file_(path == "-" ? File::inherit(STDIN_FILENO, "standard input")
                        : File::open(path, O_RDONLY)) {
  posix_fadvise(file_.descriptor(), 0, 0, POSIX_FADV_SEQUENTIAL);
}

std::size_t Source::read_some(std::span<char> buffer) {
  if (peeked_.empty()) return read_file(buffer);
  const std::size_t count = peeked_.copy(buffer.data(), buffer.size());
  peeked_.erase(0, count);
  return count;
}

std::size_t Source::read(std::span<char> buffer) {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    const std::size_t count = read_some(buffer.subspan(filled));
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

bool Source::starts_with(std::string_view magic) {
  while (peeked_.size() < magic.size() && magic.starts_with(peeked_) && peek_more()) continue;
  return peeked_.starts_with(magic);
}

std::string_view Source::peek(std::size_t count) {
  while (peeked_.size() < count && peek_more()) continue;
  return std::string_view(peeked_).substr(0, count);
}

bool Source::ends_with(std::string_view magic) {
  const u64 bytes = size().value_or(0);
  std::string end(magic.size(), '\0');
  return bytes >= end.size() &&
         pread(file_.descriptor(), end.data(), end.size(), static_cast<off_t>(bytes - end.size())) >
             0 &&
         end == magic;
}

bool Source::wait_briefly() const {
  return !peeked_.empty() || ended_ || file_.poll(POLLIN, brief_wait) != 0;
}

std::optional<u64> Source::size() const {
  const struct stat status = file_.status();
  return S_ISREG(status.st_mode) ? std::optional<u64>(status.st_size) : std::nullopt;
}

bool Source::peek_more() {
  std::array<char, 4096> buffer;
  const std::size_t count = read_file(buffer);
  peeked_.append(buffer.data(), count);
  return count > 0;
}

// A terminal reports its end only once, and would wait for more if asked again.
std::size_t Source::read_file(std::span<char> buffer) {
  const std::size_t count = ended_ ? 0 : file_.read_some(buffer);
  ended_ = count == 0;
  bytes_read_ += count;
  return count;
}

std::vector<std::string> input_paths(const Input& input) {
  return input.paths.empty() ? std::vector<std::string>{"-"} : input.paths;
}

std::optional<u64> input_bytes(const Input& input) {
  u64 total = 0;
  bool known = true;
  for (const std::string& path : input_paths(input)) {
    const struct stat status = input_status(path);
    known = known && S_ISREG(status.st_mode);
    total += static_cast<u64>(status.st_size);
  }
  return known ? std::optional(total) : std::nullopt;
}

bool is_same_file(const std::string& one, const std::string& another) {
  namespace fs = std::filesystem;
  std::error_code absent;
  return fs::equivalent(one, another, absent) ||
         fs::weakly_canonical(fs::absolute(one)) == fs::weakly_canonical(fs::absolute(another));
}

bool is_an_input(const std::string& path, const Input& input) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0) return false;
  const std::vector<std::string> paths = input_paths(input);
  return std::any_of(paths.begin(), paths.end(), [&](const std::string& other) {
    const struct stat status = input_status(other);
    return status.st_dev == file.st_dev && status.st_ino == file.st_ino;
  });
}

}  // namespace bitsieve::io
