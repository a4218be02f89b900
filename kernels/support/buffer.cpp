#include "kernels/support/buffer.hpp"

#include <sys/mman.h>

#include <new>

#include "kernels/core/portable.hpp"

namespace bitsieve {

void* allocate_bulk(std::size_t bytes) {
  constexpr std::size_t cache_line_bytes = 64;
  // From here on, random access overruns the first-level TLB when it goes through small pages.
  const bool huge = bytes >= huge_page_bytes / 4;
  const std::size_t alignment = huge ? huge_page_bytes : cache_line_bytes;
  const std::size_t size = core::round_up(bytes, alignment);
  void* memory = std::aligned_alloc(alignment, size);
  if (memory == nullptr) throw std::bad_alloc();
  if (huge) madvise(memory, size, MADV_HUGEPAGE);  // only advice: a refusal costs speed alone
  return memory;
}

}  // namespace bitsieve
