// What the fuzz targets share. Each defines `fuzz`, and an Error is the right answer to bad input.
#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <string>
#include <string_view>

#include "bitsieve/types.hpp"
#include "host/io/file.hpp"

namespace bitsieve::test {

void fuzz(std::string_view bytes);

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// Uses the first byte up, for a choice among so many.
inline unsigned take_choice(std::string_view& bytes, unsigned choices) {
  if (bytes.empty()) return 0;
  const unsigned choice = static_cast<u8>(bytes.front()) % choices;
  bytes.remove_prefix(1);
  return choice;
}

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes) { file_.write(bytes); }
  [[nodiscard]] std::string path() const {
    return "/proc/self/fd/" + std::to_string(file_.descriptor());
  }

 private:
  io::File file_{memfd_create("fuzz", MFD_CLOEXEC), "memory"};
};

}  // namespace bitsieve::test
