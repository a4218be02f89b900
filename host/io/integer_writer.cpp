#include "host/io/integer_writer.hpp"

#include <fmt/format.h>

#include "host/io/npy.hpp"
#include "host/io/simd/print_integers.hpp"

namespace bitsieve::io {

IntegerWriter::IntegerWriter(OutputFile& file, Format format, const ResultShape& shape,
                             TextPath path, const SpillPlace& place)
    : file_(file),
      format_(format),
      shape_(shape),
      path_(path),
      type_(raw_type(format)),
      roaring_(format, place) {
  if (is_roaring(format)) set_.emplace();
  if (format != Format::npy) return;
  type_ = shape.npy_type.value_or(BinaryType{8, !shape.signs.above_int64});
  header_pending_ = !shape.size;
  if (header_pending_ && !file.can_rewrite()) {
    held_back_.emplace(place);
  } else {
    file.write(format_npy_header({*type_, shape.size.value_or(0)}));
  }
}

std::string_view IntegerWriter::encode(const Batch& batch, Buffer<char>& scratch) const {
  if (set_) return {};
  if (!type_) return print(batch, scratch);
  const std::span<char> bytes = scratch.take(batch.keys.size() * type_->bytes);
  io::encode(batch.keys, shape_.signs.negative, *type_, bytes.data());
  return {bytes.data(), bytes.size()};
}

std::string_view IntegerWriter::print(const Batch& batch, Buffer<char>& scratch) const {
  if (path_ == TextPath::plain || shape_.notation == Notation::phone ||
      shape_.notation == Notation::ipv4) {
    return print_plainly(batch.keys, batch.counts, shape_.signs.negative, scratch, shape_.notation);
  }
  const std::string_view text =
      print_quickly(batch.keys, batch.counts, shape_.signs.negative, scratch);
  if (Buffer<char> plain;
      path_ == TextPath::compared &&
      text != print_plainly(batch.keys, batch.counts, shape_.signs.negative, plain)) {
    throw Error("verification failed: the two printers wrote the result differently");
  }
  return text;
}

void IntegerWriter::write(const Batch& batch, std::string_view encoded) {
  written_ += batch.keys.size();
  if (set_) {
    add_to_set(batch.keys);
  } else if (held_back_) {
    held_back_->write(encoded);
  } else {
    file_.write(encoded);
  }
}

void IntegerWriter::add_to_set(std::span<const u64> keys) {
  for (const u64 key : keys) {
    const i64 slice = core::slice_number(key, shape_.signs.negative);
    check_roaring_holds(format_, slice, static_cast<u16>(key));
    if (last_member_ && key <= *last_member_) {
      throw Error(fmt::format(
          "a Roaring file holds each value once, ascending, and {} {}; sort -u gives such a result",
          key, key == *last_member_ ? "repeats" : "is out of order"));
    }
    last_member_ = key;
    set_->add(slice, static_cast<u16>(key));
  }
  roaring_.add(set_->closed().view());
  set_->closed().clear();
}

void IntegerWriter::commit() {
  if (set_) {
    roaring_.add(set_->finish().view());
    roaring_.finish(file_);
  }
  if (header_pending_) {
    const std::string header = format_npy_header({type_.value(), written_});
    if (held_back_) {
      file_.write(header);
      copy_tape(*held_back_, file_);
    } else {
      file_.rewrite_start(header);
    }
  }
  file_.commit();
}

}  // namespace bitsieve::io
