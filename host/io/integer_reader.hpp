// Reading the integers of files and pipes in any format.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "bitsieve/execution.hpp"
#include "bitsieve/files.hpp"
#include "host/io/binary.hpp"
#include "host/io/source.hpp"
#include "host/io/text_path.hpp"

namespace bitsieve::io {

/// Takes keys in two's complement, in either or both of two ways.
struct KeyConsumer {
  std::function<void(std::span<const u64>)> in_parallel{};
  std::function<void(std::span<const u64>, Signs)> in_order{};
};

/// What is known only once all the input is read.
struct InputFacts {
  Signs signs;
  u64 keys = 0;
  /// The type of the inputs if they are binary and agree, and otherwise int64 or, if need be,
  /// uint64.
  BinaryType type;
};

/// Throws for the first bad line, by its place in the input and whatever the number of threads.
InputFacts read_integers(const Input& input, TextPath path, const Execution& execution,
                         const KeyConsumer& consume);

/// For a .npy file that is open already.
void read_npy(Source& source, const Execution& execution, const KeyConsumer& consume);

/// Roughly how many keys the input holds, if it is made of files that can be read again.
std::optional<u64> estimate_keys(const Input& input);

}  // namespace bitsieve::io
