// Reading Arrow's C data interface, so that pyarrow, Polars and pandas need no copy and no import.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/python/module.hpp"

namespace bitsieve::python {

struct ArrowArray;

/// The chunks of one column of integers or strings, with no nulls.
class ArrowColumn {
 public:
  /// The object has `__arrow_c_array__` or `__arrow_c_stream__`.
  explicit ArrowColumn(nb::handle object);

  [[nodiscard]] bool has_strings() const;
  /// For integers. A view of a single chunk, and a copy of several.
  nb::object to_numpy() &&;

 private:
  friend class ArrowStrings;
  void add_chunk(ArrowArray& array);

  std::string format_;
  std::vector<std::shared_ptr<ArrowArray>> chunks_;
};

class ArrowStrings {
 public:
  explicit ArrowStrings(ArrowColumn column) : column_(std::move(column)) {}

  [[nodiscard]] std::size_t size() const;
  /// Fills `out` with the strings that follow those read so far. Needs no GIL.
  void read(std::span<std::string_view> out);

 private:
  ArrowColumn column_;
  std::size_t chunk_ = 0;
  std::int64_t next_ = 0;
};

}  // namespace bitsieve::python
