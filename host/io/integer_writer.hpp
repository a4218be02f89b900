// Writing a result in any format.
#pragma once

#include <optional>
#include <string>

#include "bitsieve/files.hpp"
#include "host/io/binary.hpp"
#include "host/io/formats.hpp"
#include "host/io/integer_text.hpp"
#include "host/io/output_file.hpp"
#include "host/io/text_path.hpp"
#include "kernels/backend.hpp"

namespace bitsieve::io {

/// What must be known about a result before its first key is written.
struct ResultShape {
  Signs signs;
  std::optional<BinaryType> npy_type;  ///< by default int64 or, if need be, uint64
  std::optional<u64> size;             ///< without it, a .npy file for a pipe has to wait in memory
  Notation notation = Notation::integer;
};

/// Roaring takes only ascending, distinct keys.
class IntegerWriter final : public Sink {
 public:
  IntegerWriter(OutputFile& file, Format format, const ResultShape& shape, TextPath path);

  std::string_view encode(const Batch& batch, Buffer<char>& scratch) const override;
  void write(const Batch& batch, std::string_view encoded) override;
  /// Completes the file and puts it in place.
  void commit();

 private:
  std::string_view print(const Batch& batch, Buffer<char>& scratch) const;
  void add_to_set(std::span<const u64> keys);

  OutputFile& file_;
  Format format_;
  ResultShape shape_;
  TextPath path_;
  std::optional<BinaryType> type_;  ///< absent for text
  bool header_pending_ = false;
  std::optional<std::string> held_back_;
  std::optional<SetPacker> set_;
  std::optional<u64> last_member_;
  u64 written_ = 0;
};

}  // namespace bitsieve::io
