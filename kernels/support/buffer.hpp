#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

namespace bitsieve {

inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

/// A new buffer of up to this size may be one that was freed, with all of its pages in memory.
inline constexpr std::size_t largest_reused_bytes = std::size_t{24} << 20;

/// What memory is for, which decides how it is best allocated.
enum class Use {
  bulk,        ///< aligned to a cache line
  small_too,   ///< the same, but a small one is not aligned, which is several times quicker
  worst_case,  ///< mostly left untouched, so never on huge pages
};

/// Uninitialised memory, on huge pages when large.
void* allocate_bulk(std::size_t bytes, Use use);
void free_bulk(void* memory, std::size_t bytes, Use use);

/// While one lives, no allocation is rounded up or kept for reuse, which a tight budget cannot
/// afford.
class TightMemory {
 public:
  TightMemory();
  TightMemory(const TightMemory&) = delete;
  TightMemory& operator=(const TightMemory&) = delete;
  ~TightMemory();
};

/// Hands freed memory back to the system. Each thread's heap would otherwise keep its own.
void return_freed_memory();

/// Reusable scratch memory. Unlike std::vector it never clears what is about to be overwritten.
template <class T, Use For = Use::bulk>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) { take(size); }

  /// Room for `size` elements. Earlier contents survive only if no more room was needed.
  std::span<T> take(std::size_t size) {
    if (const std::size_t held = data_ ? data_.get_deleter().capacity : 0; size > held) {
      // Batches of about the same size should not each reallocate.
      const std::size_t capacity = held == 0 ? size : size + size / 8;
      data_.reset();
      data_ = {static_cast<T*>(allocate_bulk(capacity * sizeof(T), For)), Free{capacity}};
    }
    return {data_.get(), size};
  }

  [[nodiscard]] T* data() const { return data_.get(); }

 private:
  struct Free {
    std::size_t capacity;
    void operator()(T* memory) const { free_bulk(memory, capacity * sizeof(T), For); }
  };
  std::unique_ptr<T, Free> data_;
};

}  // namespace bitsieve
