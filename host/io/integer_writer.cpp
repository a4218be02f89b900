#include "host/io/integer_writer.hpp"

#include "host/io/npy.hpp"
#include "host/io/simd/print_integers.hpp"

namespace bitsieve::io {

Format output_format(const Output& output) {
  return output.format.value_or(output.path.ends_with(".npy") ? Format::npy : Format::text);
}

IntegerWriter::IntegerWriter(OutputFile& file, Format format, const ResultShape& shape,
                             TextPath path)
    : file_(file), shape_(shape), path_(path), type_(raw_type(format)) {
  if (format != Format::npy) return;
  type_ = shape.npy_type;
  header_pending_ = !shape.size;
  if (header_pending_ && !file.is_staged()) {
    held_back_.emplace();
  } else {
    file.write(format_npy_header({shape.npy_type, shape.size.value_or(0)}));
  }
}

std::string_view IntegerWriter::encode(const Batch& batch, Buffer<char>& scratch) const {
  if (!type_) return print(batch, scratch);
  const std::span<char> bytes = scratch.take(batch.keys.size() * type_->bytes);
  io::encode(batch.keys, shape_.is_signed, *type_, bytes.data());
  return {bytes.data(), bytes.size()};
}

std::string_view IntegerWriter::print(const Batch& batch, Buffer<char>& scratch) const {
  if (path_ == TextPath::plain) {
    const std::string text = print_plainly(batch.keys, batch.counts, shape_.is_signed);
    char* copy = scratch.take(text.size()).data();
    return {copy, text.copy(copy, text.size())};
  }
  const std::string_view text = print_quickly(batch.keys, batch.counts, shape_.is_signed, scratch);
  if (path_ == TextPath::compared &&
      text != print_plainly(batch.keys, batch.counts, shape_.is_signed)) {
    throw Error("verification failed: the two printers wrote the result differently");
  }
  return text;
}

void IntegerWriter::write(const Batch& batch, std::string_view encoded) {
  written_ += batch.keys.size();
  if (held_back_) {
    held_back_->append(encoded);
  } else {
    file_.write(encoded);
  }
}

void IntegerWriter::commit() {
  if (header_pending_) {
    const std::string header = format_npy_header({shape_.npy_type, written_});
    if (held_back_) {
      file_.write(header);
      file_.write(*held_back_);
    } else {
      file_.rewrite_start(header);
    }
  }
  file_.commit();
}

}  // namespace bitsieve::io
