#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "bitsieve/execution.hpp"
#include "host/io/file.hpp"

namespace bitsieve::io {

/// The sole right to replace a file, among the processes that ask for it. The lock is on a hidden
/// file beside it, because the file itself may not exist, and is another file after each save.
class FileLock {
 public:
  /// Waits for its turn, with a notice, or until `stop` turns true.
  FileLock(const std::string& path, const Execution& execution,
           const std::atomic<bool>* stop = nullptr);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  std::optional<File> file_;
};

}  // namespace bitsieve::io
