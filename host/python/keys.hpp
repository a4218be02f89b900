// From Python's objects to keys. The common kinds are read here; _inputs.py turns the rest into
// them.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <variant>

#include "bitsieve/set.hpp"
#include "host/python/arrow.hpp"
#include "host/python/module.hpp"

namespace bitsieve::python {

inline PyArrayObject* as_numpy(nb::handle array) {
  return reinterpret_cast<PyArrayObject*>(array.ptr());
}

template <class T>
std::span<T> items_of(nb::handle array) {
  return {static_cast<T*>(PyArray_DATA(as_numpy(array))),
          static_cast<std::size_t>(PyArray_SIZE(as_numpy(array)))};
}

/// Not initialised.
nb::object new_array(std::span<const npy_intp> shape, int type_number);

/// An array of integers, in memory as the library takes it.
class Integers {
 public:
  /// Copies only if the array is strided, byte-swapped or narrower than 32 bits.
  explicit Integers(nb::handle array);

  [[nodiscard]] const nb::object& array() const { return native_; }
  [[nodiscard]] IntSet::Keys keys() const;
  [[nodiscard]] std::size_t size() const { return PyArray_SIZE(as_numpy(native_)); }
  [[nodiscard]] std::span<const npy_intp> shape() const {
    return {PyArray_DIMS(as_numpy(native_)),
            static_cast<std::size_t>(PyArray_NDIM(as_numpy(native_)))};
  }
  [[nodiscard]] int type_number() const { return PyArray_TYPE(as_numpy(native_)); }
  /// An array of `type_number()`, in the dtype that the keys came in.
  [[nodiscard]] nb::object as_given(nb::object array) const;

 private:
  nb::object given_;
  nb::object native_;
};

/// A list with at least one string.
struct ListOfStrings {
  nb::object list;
  nb::object shape = nb::none();  ///< of the array that it came as, if it did
};

/// An array in a GPU's memory, which _gpu.py deals with.
struct OnGpu {};

using Keys = std::variant<Integers, ListOfStrings, ArrowStrings, OnGpu>;

/// A single key gives an array of no dimensions, or a list of one.
Keys read_keys(nb::handle object);
/// Refuses strings, and gives nothing for keys on a GPU.
std::optional<Integers> read_integers(nb::handle object);

/// Nothing for an integer beyond 64 bits. Raises for what is no integer.
std::optional<Integer> read_integer(nb::handle object);

/// The content of `bytes`, or of a `str` that is ASCII. It calls nothing of Python's.
inline std::optional<std::string_view> bytes_at_hand(PyObject* object) {
  if (PyUnicode_Check(object) && PyUnicode_IS_COMPACT_ASCII(object)) {
    return std::string_view(static_cast<const char*>(PyUnicode_DATA(object)),
                            PyUnicode_GET_LENGTH(object));
  }
  if (PyBytes_Check(object))
    return std::string_view(PyBytes_AS_STRING(object), PyBytes_GET_SIZE(object));
  return std::nullopt;
}

/// Nothing unless it is a `str` or `bytes`.
inline std::optional<std::string_view> read_string(nb::handle object) {
  if (const auto bytes = bytes_at_hand(object.ptr()); bytes || !PyUnicode_Check(object.ptr()))
    return bytes;
  Py_ssize_t size = 0;
  const char* const text = PyUnicode_AsUTF8AndSize(object.ptr(), &size);
  if (text == nullptr) throw nb::python_error();
  return std::string_view(text, size);
}

inline bool is_integer(nb::handle object) {
  return (PyLong_Check(object.ptr()) && !PyBool_Check(object.ptr())) ||
         (PyArray_IsScalar(object.ptr(), Integer) && !PyArray_IsScalar(object.ptr(), Timedelta));
}
/// Raises for an integer beyond 64 bits too.
Integer read_key(nb::handle object);

/// A `bool` for no dimensions, and otherwise the array.
nb::object answer(const nb::object& flags);

}  // namespace bitsieve::python
