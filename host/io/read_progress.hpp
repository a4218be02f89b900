#pragma once

#include <optional>

#include "bitsieve/execution.hpp"
#include "host/io/source.hpp"

namespace bitsieve::io {

/// Reports how far the reading of one source after another has come.
class ReadProgress {
 public:
  ReadProgress(std::optional<u64> total_bytes, const Execution& execution)
      : total_(total_bytes), execution_(execution) {}

  void report(const Source& source) const {
    if (execution_.on_progress)
      execution_.on_progress({"reading", earlier_ + source.bytes_read(), total_, "bytes"});
  }
  void finish(const Source& source) { earlier_ += source.bytes_read(); }

  [[nodiscard]] const Execution& execution() const { return execution_; }

 private:
  std::optional<u64> total_;
  const Execution& execution_;
  u64 earlier_ = 0;
};

}  // namespace bitsieve::io
