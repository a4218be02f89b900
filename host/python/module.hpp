// What all parts of the binding include first, so that they share one copy of NumPy's C interface.
#pragma once

#include <nanobind/nanobind.h>

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL bitsieve_numpy
#ifndef BITSIEVE_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

namespace bitsieve::python {

namespace nb = nanobind;

void bind_arrays(nb::module_& module);
void bind_sets(nb::module_& module);
void bind_filters(nb::module_& module);
void bind_gpu(nb::module_& module);
void bind_steps(nb::module_& module);

/// Takes over the result of a call to Python's C interface, and throws if that failed.
inline nb::object checked(void* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(static_cast<PyObject*>(result));
}

/// A function of one of the package's Python modules.
inline nb::object helper(const char* module, const char* name) {
  return nb::module_::import_(module).attr(name);
}

/// Python ends a daemon thread at exit by unwinding it, which nanobind does not survive. So such a
/// thread sleeps here instead.
[[noreturn]] void outlast_python();

/// Sets Python's error from the exception that is being handled.
void raise_in_python() noexcept;

/// The object behind a slot's `self`, whose type Python has checked already.
template <class Object>
Object& object_in(PyObject* self) {
  if (!nb::inst_ready(self)) throw nb::type_error("the object was never initialised");
  return *nb::inst_ptr<Object>(self);
}

/// For a type slot, which is quicker than a method because nanobind does not wrap it.
template <class Work>
int as_slot(const Work& work) noexcept {
  try {
    return work();
  } catch (...) {
    raise_in_python();
    return -1;
  }
}

}  // namespace bitsieve::python
