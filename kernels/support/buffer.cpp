#include "kernels/support/buffer.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <mutex>
#include <new>

#include "kernels/core/portable.hpp"

namespace bitsieve {
namespace {

constexpr std::size_t cache_line_bytes = 64;
constexpr std::size_t small_bytes = std::size_t{32} << 10;

/// The buffers that were freed last. `free` would hand them back to the system, and clearing them
/// again can take longer than the work on a million keys. Nobody waits for the lock, which a forked
/// child may never get; a call that finds it taken does without the spares.
class Spares {
 public:
  void* take(std::size_t bytes) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    for (std::size_t i = lock ? count_ : 0; i-- > 0;) {
      if (spares_[i].bytes == bytes) return remove(i);
    }
    return nullptr;
  }

  void keep(void* memory, std::size_t bytes) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || bytes > most_bytes / 2) return std::free(memory);
    while (count_ == spares_.size() || bytes_ + bytes > most_bytes) std::free(remove(0));
    spares_[count_++] = {memory, bytes};
    bytes_ += bytes;
  }

  void clear() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    while (lock && count_ > 0) std::free(remove(0));
  }

 private:
#ifdef __SANITIZE_ADDRESS__
  static constexpr std::size_t most_bytes = 0;  // reuse would hide faults
#else
  static constexpr std::size_t most_bytes = 2 * largest_reused_bytes;
#endif

  struct Spare {
    void* memory;
    std::size_t bytes;
  };

  void* remove(std::size_t index) {
    const auto [memory, bytes] = spares_[index];
    std::copy(spares_.begin() + index + 1, spares_.begin() + count_, spares_.begin() + index);
    --count_;
    bytes_ -= bytes;
    return memory;
  }

  std::mutex mutex_;
  std::array<Spare, 64> spares_{};
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
};

constinit Spares spares;
std::atomic<unsigned> tight_jobs = 0;

/// From here on, random access overruns the first-level TLB when it goes through small pages.
bool suits_huge_pages(std::size_t bytes) {
  return bytes >= huge_page_bytes / 4;
}

bool is_reusable(std::size_t bytes, Use use) {
  return bytes > small_bytes && use != Use::worst_case && tight_jobs == 0;
}

/// Buffers come in few sizes, so that one fits again.
std::size_t reusable_size(std::size_t bytes) {
  return core::round_up(bytes,
                        suits_huge_pages(bytes) ? huge_page_bytes : std::bit_floor(bytes) / 4);
}

}  // namespace

TightMemory::TightMemory() {
  ++tight_jobs;
  spares.clear();
}

TightMemory::~TightMemory() {
  --tight_jobs;
}

void return_freed_memory() {
  spares.clear();
  malloc_trim(0);
}

void* allocate_bulk(std::size_t bytes, Use use) {
  if (is_reusable(bytes, use)) {
    bytes = reusable_size(bytes);
    if (void* spare = spares.take(bytes)) return spare;
  }
  const bool huge =
      use != Use::worst_case && (bytes % huge_page_bytes == 0 || bytes > 8 * huge_page_bytes);
  const std::size_t multiple = huge ? huge_page_bytes : cache_line_bytes;
  const std::size_t size = core::round_up(bytes, multiple);
  const bool aligned = use != Use::small_too || bytes > small_bytes;
  void* memory = aligned ? std::aligned_alloc(multiple, size) : std::malloc(size);
  if (memory == nullptr) throw std::bad_alloc();
  if (huge) madvise(memory, size, MADV_HUGEPAGE);  // only advice: a refusal costs speed alone
  return memory;
}

void free_bulk(void* memory, std::size_t bytes, Use use) {
  // One that was allocated while memory was tight has not been rounded up.
  if (!is_reusable(bytes, use) || malloc_usable_size(memory) < reusable_size(bytes))
    return std::free(memory);
  spares.keep(memory, reusable_size(bytes));
}

}  // namespace bitsieve
