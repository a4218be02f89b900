#include "bitsieve/arrays.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>

#include "host/python/calls.hpp"
#include "host/python/keys.hpp"

namespace bitsieve::python {
namespace {

using namespace nb::literals;

nb::object on_gpu(const char* function, const Execution& execution) {
  check_may_use_gpu(execution);
  return helper("bitsieve._gpu", function);
}

nb::object sort_rows(const Integers& keys, std::span<const npy_intp> shape,
                     const Execution& execution) {
  nb::object sorted = new_array(shape, keys.type_number());
  const auto row = static_cast<std::size_t>(shape.back());
  const auto sort_each = [&]<class Key>(std::span<const Key> all) {
    const std::span<Key> out = items_of<Key>(sorted);
    Turn().run(all.size(), [&] {
      for (std::size_t first = 0; first < all.size(); first += row) {
        if (first > 0) execution.check_interrupt();
        select(all.subspan(first, row), Selection::all, out.subspan(first, row), {}, execution);
      }
    });
  };
  std::visit(sort_each, keys.keys());
  return keys.as_given(sorted);
}

nb::object sort(nb::handle array, std::optional<int> axis, DeviceName device, Threads threads) {
  const std::optional<Integers> keys = read_integers(array);
  const Execution execution = make_execution(device, threads);
  if (!keys) return on_gpu("sort", execution)(array, axis);
  const auto size = static_cast<npy_intp>(keys->size());
  if (!axis) return sort_rows(*keys, {&size, 1}, execution);
  if (*axis == -1 && !keys->shape().empty()) return sort_rows(*keys, keys->shape(), execution);
  const Integers turned(keys->array().attr("swapaxes")(*axis, -1));
  return keys->as_given(sort_rows(turned, turned.shape(), execution).attr("swapaxes")(*axis, -1));
}

/// In place, and so with no copy of a large array.
void shorten(const nb::object& array, std::size_t size) {
  auto length = static_cast<npy_intp>(size);
  PyArray_Dims shape{&length, 1};
  checked(PyArray_Resize(as_numpy(array), &shape, 0, NPY_CORDER));
}

nb::object unique(nb::handle array, bool return_counts, DeviceName device, Threads threads) {
  const std::optional<Integers> keys = read_integers(array);
  const Execution execution = make_execution(device, threads);
  if (!keys) return on_gpu("unique", execution)(array, return_counts);
  const auto most = static_cast<npy_intp>(keys->size());
  const nb::object values = new_array({&most, 1}, keys->type_number());
  const nb::object counts = return_counts ? new_array({&most, 1}, NPY_INT64) : nb::none();
  const auto find = [&]<class Key>(std::span<const Key> all) {
    const std::span<Key> out = items_of<Key>(values);
    const auto room = return_counts ? items_of<std::uint64_t>(counts) : std::span<std::uint64_t>();
    return Turn().run(all.size(), [&] {
      return select(all, return_counts ? Selection::counts : Selection::distinct, out, room,
                    execution);
    });
  };
  const std::size_t size = std::visit(find, keys->keys());
  shorten(values, size);
  if (!return_counts) return keys->as_given(values);
  shorten(counts, size);
  return nb::make_tuple(keys->as_given(values), counts);
}

nb::object isin(nb::handle element, nb::handle test_elements, bool invert, DeviceName device,
                Threads threads) {
  const std::optional<Integers> keys = read_integers(element);
  const std::optional<Integers> members = read_integers(test_elements);
  const Execution execution = make_execution(device, threads);
  if (!keys || !members) return on_gpu("isin", execution)(element, test_elements, invert);
  nb::object flags = new_array(keys->shape(), NPY_BOOL);
  const std::span<std::uint8_t> found = items_of<std::uint8_t>(flags);
  Turn().run(keys->size() + members->size(), [&, wanted = keys->keys(), known = members->keys()] {
    IntSet(known, execution).contains(wanted, found);
    for (std::uint8_t& flag : found.first(invert ? found.size() : 0)) flag ^= 1;
  });
  return flags;
}

}  // namespace

void bind_arrays(nb::module_& module) {
  module.def("sort", sort, "a"_a, "axis"_a.none() = -1, nb::kw_only(), "device"_a = nb::none(),
             "threads"_a = nb::none(),
             "A sorted copy of an array of integers, as from `numpy.sort`.");
  module.def("unique", unique, "a"_a, "return_counts"_a = false, nb::kw_only(),
             "device"_a = nb::none(), "threads"_a = nb::none(),
             "The distinct integers ascending, and perhaps how often each occurs, as from "
             "`numpy.unique`.");
  module.def("isin", isin, "element"_a, "test_elements"_a, nb::kw_only(), "invert"_a = false,
             "device"_a = nb::none(), "threads"_a = nb::none(),
             "Whether each element is among the test elements, as from `numpy.isin`.");
}

}  // namespace bitsieve::python
