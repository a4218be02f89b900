#include "host/python/arrow.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "host/python/keys.hpp"

namespace bitsieve::python {

// The layouts that Arrow's C data and stream interfaces fix.
struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t child_count;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* owner;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;  ///< -1 if nobody has counted
  std::int64_t offset;
  std::int64_t buffer_count;
  std::int64_t child_count;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* owner;
};

struct ArrowStream {
  int (*get_schema)(ArrowStream*, ArrowSchema*);
  int (*get_next)(ArrowStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowStream*);
  void (*release)(ArrowStream*);
  void* owner;
};

namespace {

constexpr std::string_view integer_formats = "cCsSiIlL";
constexpr std::array integer_types{NPY_INT8,  NPY_UINT8,  NPY_INT16, NPY_UINT16,
                                   NPY_INT32, NPY_UINT32, NPY_INT64, NPY_UINT64};
constexpr std::array<std::string_view, 6> string_formats{"u", "z", "U", "Z", "vu", "vz"};

struct StringView {
  static constexpr std::int32_t most_inline = 12;
  std::int32_t size;
  std::array<char, 4> prefix;  ///< a short string goes on in the next two
  std::int32_t buffer;
  std::int32_t offset;
};

template <class T>
T& open_capsule(nb::handle capsule, const char* name) {
  void* const content = PyCapsule_GetPointer(capsule.ptr(), name);
  if (content == nullptr) throw nb::python_error();
  return *static_cast<T*>(content);
}

/// The format of a dictionary's column is that of its codes, which are no keys.
std::string format_of(const ArrowSchema& schema) {
  return schema.dictionary != nullptr ? "dictionary" : schema.format;
}

bool has_nulls(const ArrowArray& array) {
  if (array.null_count >= 0 || array.buffer_count == 0 || array.buffers[0] == nullptr)
    return array.null_count > 0;
  const auto* const valid = static_cast<const std::uint8_t*>(array.buffers[0]);
  for (std::int64_t i = array.offset; i < array.offset + array.length; ++i) {
    if ((valid[i / 8] >> i % 8 & 1) == 0) return true;
  }
  return false;
}

template <class Offset>
void read_between(const ArrowArray& array, std::int64_t first, std::span<std::string_view> out) {
  const Offset* offset = static_cast<const Offset*>(array.buffers[1]) + first;
  const auto* const bytes = static_cast<const char*>(array.buffers[2]);
  for (std::string_view& string : out) {
    string = {bytes + offset[0], bytes + offset[1]};
    ++offset;
  }
}

void read_views(const ArrowArray& array, std::int64_t first, std::span<std::string_view> out) {
  const StringView* view = static_cast<const StringView*>(array.buffers[1]) + first;
  for (std::string_view& string : out) {
    const char* const start =
        view->size <= StringView::most_inline
            ? reinterpret_cast<const char*>(view) + sizeof(view->size)
            : static_cast<const char*>(array.buffers[2 + view->buffer]) + view->offset;
    string = {start, static_cast<std::size_t>(view->size)};
    ++view;
  }
}

}  // namespace

ArrowColumn::ArrowColumn(nb::handle object) {
  if (nb::hasattr(object, "__arrow_c_array__")) {
    const nb::object capsules = object.attr("__arrow_c_array__")();
    format_ = format_of(open_capsule<ArrowSchema>(capsules[0], "arrow_schema"));
    add_chunk(open_capsule<ArrowArray>(capsules[1], "arrow_array"));
  } else {
    const nb::object capsule = object.attr("__arrow_c_stream__")();
    auto& stream = open_capsule<ArrowStream>(capsule, "arrow_array_stream");
    ArrowSchema schema{};
    if (stream.get_schema(&stream, &schema) != 0) throw Error("the Arrow stream has no schema");
    format_ = format_of(schema);
    schema.release(&schema);
    for (ArrowArray array{};; add_chunk(array)) {
      if (stream.get_next(&stream, &array) != 0) throw Error("the Arrow stream broke off");
      if (array.release == nullptr) break;
    }
  }
  if (format_ == "n" && chunks_.empty()) format_ = "l";
  if (!has_strings() &&
      (format_.size() != 1 || integer_formats.find(format_) == std::string_view::npos)) {
    nb::raise_type_error(
        "keys must be one column of integers or strings, and this has Arrow's type '%s'; floats, "
        "booleans and categories are never cast",
        format_.c_str());
  }
}

void ArrowColumn::add_chunk(ArrowArray& array) {
  const std::shared_ptr<ArrowArray> chunk(new ArrowArray(std::exchange(array, {})),
                                          [](ArrowArray* own) {
                                            own->release(own);
                                            delete own;
                                          });
  if (has_nulls(*chunk)) throw nb::value_error("keys cannot be null; drop the nulls first");
  if (chunk->length > 0) chunks_.push_back(chunk);
}

bool ArrowColumn::has_strings() const {
  return std::count(string_formats.begin(), string_formats.end(), format_) > 0;
}

nb::object ArrowColumn::to_numpy() && {
  const std::size_t kind = integer_formats.find(format_);
  nb::list views;
  for (const std::shared_ptr<ArrowArray>& chunk : chunks_) {
    npy_intp size = chunk->length;
    const char* const data =
        static_cast<const char*>(chunk->buffers[1]) + (chunk->offset << kind / 2);
    const nb::object view = checked(
        PyArray_SimpleNewFromData(1, &size, integer_types.at(kind), const_cast<char*>(data)));
    nb::capsule owner(new std::shared_ptr(chunk), [](void* own) noexcept {
      delete static_cast<std::shared_ptr<ArrowArray>*>(own);
    });
    PyArray_SetBaseObject(as_numpy(view), owner.release().ptr());
    views.append(view);
  }
  if (chunks_.empty()) return new_array(std::array<npy_intp, 1>{0}, integer_types.at(kind));
  return chunks_.size() == 1 ? nb::object(views[0]) : helper("numpy", "concatenate")(views);
}

std::size_t ArrowStrings::size() const {
  std::size_t size = 0;
  for (const auto& chunk : column_.chunks_) size += chunk->length;
  return size;
}

void ArrowStrings::read(std::span<std::string_view> out) {
  const char kind = column_.format_.front();
  const auto read_chunk = kind == 'v'                  ? read_views
                          : kind == 'U' || kind == 'Z' ? read_between<std::int64_t>
                                                       : read_between<std::int32_t>;
  while (!out.empty()) {
    const ArrowArray& array = *column_.chunks_[chunk_];
    const std::int64_t count = std::min(std::ssize(out), array.length - next_);
    read_chunk(array, array.offset + next_, out.first(count));
    out = out.subspan(count);
    next_ = (next_ + count) % array.length;
    chunk_ += next_ == 0;
  }
}

}  // namespace bitsieve::python
