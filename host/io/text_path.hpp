#pragma once

namespace bitsieve::io {

/// Which code turns text into keys and back.
enum class TextPath {
  quick,
  plain,
  compared,  ///< both, and any difference is an error
};

}  // namespace bitsieve::io
