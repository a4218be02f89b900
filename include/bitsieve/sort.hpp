// Sorting and counting the integers in files and pipes.
#pragma once

#include "bitsieve/execution.hpp"
#include "bitsieve/files.hpp"
#include "bitsieve/types.hpp"

namespace bitsieve {

struct SortJob {
  Input input{};
  Output output{};
  Selection selection = Selection::all;
  bool descending = false;
};

Report sort_files(const SortJob& job, const Execution& execution = {});

struct CountResult {
  Summary summary;
  Report report;
};

CountResult count_files(const Input& input, const Execution& execution = {});

}  // namespace bitsieve
