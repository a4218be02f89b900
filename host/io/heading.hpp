// The title, comments and column name that may stand above a file's values.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bitsieve/execution.hpp"
#include "kernels/core/portable.hpp"

namespace bitsieve::io {

class Heading {
 public:
  /// Takes the heading's lines off the front of the file's next chunk, and returns how many.
  u64 skip(std::string_view& text);

  /// Tells the user what was skipped, if anything was. Throws if the file was nothing but several
  /// lines of words, which is the wrong file and not an empty list.
  void report(const std::string& file, const Execution& execution) const;

 private:
  bool ended_ = false;
  u64 skipped_ = 0;
  u64 titles_ = 0;  ///< the skipped lines that are not comments
  std::vector<std::string> quoted_;
};

}  // namespace bitsieve::io
