// Writing a result in any format.
#pragma once

#include <optional>
#include <string>

#include "bitsieve/files.hpp"
#include "host/io/binary.hpp"
#include "host/io/output_file.hpp"
#include "host/io/text_path.hpp"
#include "kernels/backend.hpp"

namespace bitsieve::io {

Format output_format(const Output& output);

/// What must be known about a result before its first key is written.
struct ResultShape {
  bool is_signed = false;
  BinaryType npy_type;
  std::optional<u64> size;  ///< without it, a .npy file for a pipe has to wait in memory
};

class IntegerWriter final : public Sink {
 public:
  IntegerWriter(OutputFile& file, Format format, const ResultShape& shape, TextPath path);

  std::string_view encode(const Batch& batch, Buffer<char>& scratch) const override;
  void write(const Batch& batch, std::string_view encoded) override;
  /// Completes the file and puts it in place.
  void commit();

 private:
  std::string_view print(const Batch& batch, Buffer<char>& scratch) const;

  OutputFile& file_;
  ResultShape shape_;
  TextPath path_;
  std::optional<BinaryType> type_;  ///< absent for text
  bool header_pending_ = false;
  std::optional<std::string> held_back_;
  u64 written_ = 0;
};

}  // namespace bitsieve::io
