// What can be known about the program that reads our output.
#pragma once

#include "host/io/file.hpp"

namespace bitsieve::io {

/// Both calls throw BrokenPipe once the reader has gone and left, or would leave, bytes unread.
class Consumer {
 public:
  explicit Consumer(const File& output);

  /// How many bytes can be written without blocking; 0 if none after a short wait.
  [[nodiscard]] std::size_t wait_for_room() const;

  /// Waits until all that was written has been read, or has reached the disk. Returns false once
  /// the reader has taken nothing for some seconds.
  [[nodiscard]] bool wait_until_delivered() const;

 private:
  [[nodiscard]] std::size_t unread_bytes() const;

  const File& output_;
  mode_t mode_;
};

}  // namespace bitsieve::io
