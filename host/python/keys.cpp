#include "host/python/keys.hpp"

#include <algorithm>

namespace bitsieve::python {
namespace {

[[noreturn]] void refuse(nb::handle key) {
  if (key.is_none()) throw nb::value_error("keys cannot be null: None is among them");
  nb::raise_type_error("a key cannot be a %s; floats and booleans are never taken as integers",
                       Py_TYPE(key.ptr())->tp_name);
}

/// NumPy would make floats of a list that has values on both sides of 2^63.
nb::object to_array(std::span<PyObject* const> items, std::span<const npy_intp> shape) {
  nb::object array = new_array(shape, NPY_INT64);
  const std::span<std::uint64_t> patterns = items_of<std::uint64_t>(array);
  bool negative = false;
  bool above_int64 = false;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Integer key = read_key(items[i]);
    patterns[i] = std::visit([](auto value) { return static_cast<std::uint64_t>(value); }, key);
    (std::holds_alternative<std::int64_t>(key) ? negative : above_int64) |= patterns[i] >> 63 != 0;
  }
  if (negative && above_int64)
    throw nb::value_error("no 64-bit type holds both negative keys and keys above 2**63 - 1");
  return above_int64 ? array.attr("view")("uint64") : array;
}

Keys read_sequence(nb::handle sequence) {
  const npy_intp size = PySequence_Fast_GET_SIZE(sequence.ptr());
  const std::span<PyObject* const> items(PySequence_Fast_ITEMS(sequence.ptr()),
                                         static_cast<std::size_t>(size));
  const auto other =
      std::find_if_not(items.begin(), items.end(), [](PyObject* item) { return is_integer(item); });
  if (other == items.end()) return Integers(to_array(items, {&size, 1}));
  if (read_string(*other)) return ListOfStrings{nb::borrow(sequence)};
  if (!PySequence_Check(*other)) refuse(*other);
  return read_keys(helper("bitsieve._inputs", "stack")(sequence));
}

Keys read_objects(nb::handle array) {
  const nb::object list = array.attr("ravel")().attr("tolist")();
  for (const nb::handle item : list) {
    if (!is_integer(item) && !read_string(item)) refuse(item);
  }
  const Keys flat = read_sequence(list);
  const auto* integers = std::get_if<Integers>(&flat);
  if (integers == nullptr) return ListOfStrings{list, array.attr("shape")};
  return Integers(integers->array().attr("reshape")(array.attr("shape")));
}

}  // namespace

nb::object new_array(std::span<const npy_intp> shape, int type_number) {
  return checked(PyArray_SimpleNew(static_cast<int>(shape.size()),
                                   const_cast<npy_intp*>(shape.data()), type_number));
}

Integers::Integers(nb::handle array) : given_(nb::borrow(array)), native_(given_) {
  PyArrayObject* const numpy = as_numpy(array);
  if (!PyArray_ISINTEGER(numpy)) {
    nb::raise_type_error(
        "keys cannot have the dtype %s; floats, booleans and nulls are never taken as integers",
        nb::str(nb::handle(nb::object(array.attr("dtype")))).c_str());
  }
  const bool narrow = PyArray_ITEMSIZE(numpy) < 4;
  if (narrow || !PyArray_ISCARRAY_RO(numpy)) {
    native_ = checked(PyArray_FROM_OTF(array.ptr(), narrow ? NPY_INT32 : PyArray_TYPE(numpy),
                                       NPY_ARRAY_IN_ARRAY));
  }
}

IntSet::Keys Integers::keys() const {
  const bool is_signed = PyArray_ISSIGNED(as_numpy(native_));
  if (PyArray_ITEMSIZE(as_numpy(native_)) == 4) {
    return is_signed ? IntSet::Keys(items_of<const std::int32_t>(native_))
                     : items_of<const std::uint32_t>(native_);
  }
  return is_signed ? IntSet::Keys(items_of<const std::int64_t>(native_))
                   : items_of<const std::uint64_t>(native_);
}

nb::object Integers::as_given(nb::object array) const {
  if (given_.is(native_)) return array;
  return array.attr("astype")(given_.attr("dtype"), nb::arg("copy") = false);
}

Keys read_keys(nb::handle object) {
  PyObject* const raw = object.ptr();
  if (PyArray_CheckExact(raw)) {
    const char kind = PyArray_DESCR(as_numpy(object))->kind;
    return std::string_view("OUST").find(kind) == std::string_view::npos ? Integers(object)
                                                                         : read_objects(object);
  }
  if (PyList_Check(raw) || PyTuple_Check(raw)) return read_sequence(object);
  if (PyLong_Check(raw)) return Integers(to_array({&raw, 1}, {}));
  if (read_string(object)) return ListOfStrings{nb::make_tuple(object), nb::tuple()};

  const nb::object simpler = helper("bitsieve._inputs", "simplify")(object);
  if (simpler.is_none()) return OnGpu{};
  if (!simpler.is(object)) return read_keys(simpler);
  ArrowColumn column(object);
  if (column.has_strings()) return ArrowStrings(std::move(column));
  return Integers(std::move(column).to_numpy());
}

std::optional<Integers> read_integers(nb::handle object) {
  Keys keys = read_keys(object);
  if (auto* integers = std::get_if<Integers>(&keys)) return std::move(*integers);
  if (std::holds_alternative<OnGpu>(keys)) return std::nullopt;
  throw nb::type_error("these keys must be integers, not strings");
}

std::optional<Integer> read_integer(nb::handle object) {
  if (!is_integer(object)) refuse(object);
  int overflow = 0;
  const std::int64_t value = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
  if (value == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  if (overflow == 0) return value < 0 ? Integer(value) : Integer(static_cast<std::uint64_t>(value));
  const std::uint64_t large =
      PyLong_AsUnsignedLongLong(checked(PyNumber_Index(object.ptr())).ptr());
  if (PyErr_Occurred() == nullptr) return large;
  PyErr_Clear();
  return std::nullopt;
}

Integer read_key(nb::handle object) {
  if (const std::optional<Integer> key = read_integer(object)) return *key;
  throw std::overflow_error("a key does not fit in 64 bits");
}

nb::object answer(const nb::object& flags) {
  return PyArray_NDIM(as_numpy(flags)) == 0 ? nb::bool_(items_of<std::uint8_t>(flags)[0] != 0)
                                            : flags;
}

}  // namespace bitsieve::python
