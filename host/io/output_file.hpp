// Where a result goes.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "host/io/file.hpp"

namespace bitsieve::io {

/// Whether the new content must be on the disk before it replaces the old. That is slow, and
/// matters when the old content exists nowhere else.
enum class Durability { eventual, immediate };

/// Pipes and devices are written as the result comes. For a regular file the result grows in a
/// file that has no name, and so vanishes however the process ends, until `commit` puts it in
/// place. Symbolic links, hard links, owner, mode and extended attributes are kept.
class OutputFile {
 public:
  /// "-" is standard output. Fails now if the result could not be put in place later.
  explicit OutputFile(const std::string& path, Durability durability = Durability::eventual);

  void write(std::string_view bytes) { file_.write(bytes); }

  [[nodiscard]] bool can_rewrite() const { return target_.has_value(); }
  /// Overwrites the first bytes. Only `commit` may follow.
  void rewrite_start(std::string_view bytes) { file_.write_at(0, bytes); }

  void commit();

 private:
  bool replace_target();
  void overwrite_target();

  std::optional<std::filesystem::path> target_;  ///< the regular file, links resolved
  Durability durability_;
  File file_;
};

}  // namespace bitsieve::io
