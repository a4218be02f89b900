#pragma once

#include <optional>

#include "bitsieve/execution.hpp"
#include "kernels/backend.hpp"

namespace bitsieve::engine {

/// Passes a result on, and reports how much of it has gone by.
class ProgressSink final : public Sink {
 public:
  ProgressSink(Sink& next, std::optional<u64> total, const Execution& execution)
      : next_(next), progress_{"writing", 0, total, "values"}, execution_(execution) {}

  std::string_view encode(const Batch& batch, Buffer<char>& scratch) const override {
    return next_.encode(batch, scratch);
  }

  void write(const Batch& batch, std::string_view encoded) override {
    if (execution_.on_progress) execution_.on_progress(progress_);
    next_.write(batch, encoded);
    progress_.done += batch.keys.size();
  }

 private:
  Sink& next_;
  Progress progress_;
  const Execution& execution_;
};

}  // namespace bitsieve::engine
