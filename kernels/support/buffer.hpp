#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>
#include <type_traits>

namespace bitsieve {

inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

enum class Alignment {
  cache_line,
  none_if_small,  ///< which is several times quicker to allocate
};

/// Uninitialised memory, on huge pages when large. Release with `free`.
void* allocate_bulk(std::size_t bytes, Alignment alignment);

/// Reusable scratch memory. Unlike std::vector it never clears what is about to be overwritten.
template <class T, Alignment Aligned = Alignment::cache_line>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) { take(size); }

  /// Room for `size` elements. Earlier contents survive only if no more room was needed.
  std::span<T> take(std::size_t size) {
    if (size > capacity_) {
      // Batches of about the same size should not each reallocate.
      const std::size_t capacity = capacity_ == 0 ? size : size + size / 8;
      data_.reset();
      capacity_ = 0;
      data_.reset(static_cast<T*>(allocate_bulk(capacity * sizeof(T), Aligned)));
      capacity_ = capacity;
    }
    return {data_.get(), size};
  }

  [[nodiscard]] T* data() const { return data_.get(); }

 private:
  struct Free {
    void operator()(T* memory) const { std::free(memory); }
  };
  std::unique_ptr<T, Free> data_;
  std::size_t capacity_ = 0;
};

}  // namespace bitsieve
