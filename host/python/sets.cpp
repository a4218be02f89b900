#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>

#include <array>
#include <vector>

#include "host/python/keys.hpp"
#include "host/python/names.hpp"
#include "host/python/objects.hpp"

namespace bitsieve::python {

void SetObject::settle() {
  if (waiting.empty()) return;
  const Turn turn({.changed = this});
  const std::vector<std::int64_t> keys(waiting.begin(), waiting.end());
  turn.run(keys.size() + set.size(), [&] { set.add(keys); });
  waiting = {};
}

namespace {

using namespace nb::literals;
using Path = std::filesystem::path;

/// Runs `work(set)`, whose effort follows the set's size.
template <class Work>
auto read(SetObject& self, const Work& work) {
  self.settle();
  const Turn turn({.read = {&self}});
  return turn.run(self.set.size(), [&] { return work(self.set); });
}

template <class Work>
auto read_both(SetObject& self, SetObject& other, const Work& work) {
  self.settle();
  other.settle();
  const Turn turn({.read = {&self, &other}});
  return turn.run(self.set.size() + other.set.size(), [&] { return work(self.set, other.set); });
}

void update(SetObject& self, SetOperation operation, SetObject& other) {
  self.settle();
  other.settle();
  const Turn turn({.read = {&other}, .changed = &self});
  turn.run(self.set.size() + other.set.size(), [&] { self.set.update(operation, other.set); });
}

void construct(SetObject* self, nb::handle keys, DeviceName device, Threads threads) {
  const Execution execution = make_execution(device, threads);
  const nb::object given = keys.is_none() ? nb::tuple() : nb::borrow(keys);
  if (const std::optional<Integers> integers = read_integers(given)) {
    new (self) SetObject{Turn().run(
        integers->size(), [&, all = integers->keys()] { return IntSet(all, execution); })};
  } else {
    check_may_use_gpu(execution);
    new (self)
        SetObject(std::move(nb::cast<SetObject&>(helper("bitsieve._gpu", "make_set")(keys))));
  }
}

void change(SetObject& self, SetOperation operation, nb::handle keys) {
  if (nb::isinstance<SetObject>(keys)) return update(self, operation, nb::cast<SetObject&>(keys));
  const std::optional<Integers> integers = read_integers(keys);
  if (!integers) return change(self, operation, helper("bitsieve._gpu", "make_set")(keys));
  self.settle();
  const Turn turn({.changed = &self});
  turn.run(integers->size() + self.set.size() / 64, [&, all = integers->keys()] {
    operation == SetOperation::set_or ? self.set.add(all) : self.set.remove(all);
  });
}

/// The key as an int64, if it is one.
std::optional<std::int64_t> narrowed(const Integer& key) {
  const auto pattern = std::visit([](auto value) { return static_cast<std::int64_t>(value); }, key);
  return pattern >= 0 || std::holds_alternative<std::int64_t>(key) ? std::optional(pattern)
                                                                   : std::nullopt;
}

void add(SetObject& self, nb::handle keys) {
  constexpr std::size_t most_waiting = std::size_t{1} << 16;
  const std::optional<std::int64_t> single =
      is_integer(keys) ? narrowed(read_key(keys)) : std::nullopt;
  if (!single) return change(self, SetOperation::set_or, keys);
  if (self.waiting.size() >= most_waiting) self.settle();
  const Turn turn({.changed = &self});
  self.waiting.insert(*single);
}

bool has(SetObject& self, nb::handle object) {
  const std::optional<Integer> key = read_integer(object);
  if (!key) return false;
  return Turn::glance(&self, [&] {
    if (const auto single = narrowed(*key);
        single && !self.waiting.empty() && self.waiting.contains(*single))
      return true;
    return std::visit([&](auto value) { return self.set.contains(value); }, *key);
  });
}

nb::object contains(SetObject& self, nb::handle keys) {
  const std::optional<Integers> integers = read_integers(keys);
  if (!integers) return helper("bitsieve._gpu", "look_up")(nb::find(self), keys);
  const nb::object flags = new_array(integers->shape(), NPY_BOOL);
  self.settle();
  Turn({.read = {&self}})
      .run(integers->size(), [&, all = integers->keys(), found = items_of<std::uint8_t>(flags)] {
        self.set.contains(all, found);
      });
  return answer(flags);
}

nb::object to_numpy(SetObject& self, nb::handle dtype) {
  self.settle();
  const Turn turn({.read = {&self}});
  const bool above_int64 = !self.set.fits<std::int64_t>();
  const nb::object type =
      dtype.is_none() ? nb::str(above_int64 ? "uint64" : "int64") : nb::borrow(dtype);
  nb::object members = helper("numpy", "empty")(self.set.size(), type);
  const Integers room(members);
  if (!room.array().is(members)) throw nb::value_error("dtype must be a 32 or 64-bit integer type");
  const auto copy = [&]<class Key>(std::span<const Key> /*as*/) {
    turn.run(room.size(), [&, out = items_of<Key>(members)] { self.set.copy_to(out); });
  };
  std::visit(copy, room.keys());
  return members;
}

std::optional<Format> to_format(std::optional<std::string_view> name) {
  if (!name) return std::nullopt;
  return find_named("format", *name,
                    {Format::roaring, Format::roaring64, Format::npy, Format::text});
}

SetObject load(const Path& path, std::optional<std::string_view> format, DeviceName device,
               Threads threads) {
  const Input input{{path}, to_format(format)};
  return {Turn().run(long_work, [&, execution = make_execution(device, threads)] {
    return IntSet::load(input, execution);
  })};
}

void save(SetObject& self, const Path& path, std::optional<std::string_view> format) {
  self.settle();
  Turn({.read = {&self}}).run(long_work, [&, output = Output{path, to_format(format)}] {
    self.set.save(output);
  });
}

void bind_operation(nb::class_<SetObject>& type, SetOperation operation, const char* name,
                    const char* in_place) {
  const auto combine = [operation](SetObject& self, SetObject& other) {
    return SetObject{read_both(
        self, other, [&](const IntSet& a, const IntSet& b) { return a.combine(operation, b); })};
  };
  const auto assign = [operation](SetObject& self, SetObject& other) {
    update(self, operation, other);
    return nb::find(self);
  };
  type.def(name, combine, nb::is_operator()).def(in_place, assign, nb::is_operator());
}

int contains_slot(PyObject* self, PyObject* key) {
  return as_slot([&] { return has(object_in<SetObject>(self), key); });
}

}  // namespace

void bind_sets(nb::module_& module) {
  static const std::array slots{PyType_Slot{Py_sq_contains, reinterpret_cast<void*>(contains_slot)},
                                PyType_Slot{}};
  const auto common = [](SetObject& self, SetObject& other) {
    return read_both(self, other, [](const IntSet& a, const IntSet& b) {
      return a.count(SetOperation::set_and, b);
    });
  };
  const auto size = [](SetObject& self) {
    self.settle();
    const Turn turn({.read = {&self}});
    return self.set.size();
  };
  const auto copy = [](SetObject& self) {
    return SetObject{read(self, [](const IntSet& set) { return set; })};
  };

  nb::class_<SetObject> type(module, "IntSet", "An exact set of int64 and uint64 values.",
                             nb::type_slots(slots.data()));
  type.def("__init__", construct, "keys"_a = nb::none(), nb::kw_only(), "device"_a = nb::none(),
           "threads"_a = nb::none())
      .def("add", add, "keys"_a, "Adds one key or many.")
      .def(
          "remove",
          [](SetObject& self, nb::handle keys) { change(self, SetOperation::set_minus, keys); },
          "keys"_a, "Removes one key or many, whether or not they are members.")
      .def("contains", contains, "keys"_a, "Whether each key is a member.")
      .def("count_common", common, "other"_a, "`len(self & other)`, without making that set.")
      .def("to_numpy", to_numpy, "dtype"_a = nb::none(),
           "The members ascending; by default as int64 or, if need be, uint64.")
      .def(
          "min",
          [](SetObject& self) { return read(self, [](const IntSet& set) { return set.min(); }); },
          "None if empty.")
      .def(
          "max",
          [](SetObject& self) { return read(self, [](const IntSet& set) { return set.max(); }); },
          "None if empty.")
      .def("copy", copy)
      .def("save", save, "path"_a, nb::kw_only(), "format"_a = nb::none(),
           "Writes a file that the command line opens.")
      .def_static("load", load, "path"_a, nb::kw_only(), "format"_a = nb::none(),
                  "device"_a = nb::none(), "threads"_a = nb::none(),
                  "Reads a Roaring, .npy or text file.")
      .def_prop_ro(
          "nbytes",
          [](SetObject& self) { return read(self, [](const IntSet& set) { return set.bytes(); }); })
      .def("__len__", size)
      .def("__copy__", copy)
      .def("__iter__",
           [](SetObject& self) {
             return helper("bitsieve._inputs", "iterate")(to_numpy(self, nb::none()));
           })
      .def(
          "__eq__",
          [](SetObject& self, SetObject& other) { return read_both(self, other, std::equal_to()); },
          nb::is_operator())
      .def(
          "__le__",
          [=](SetObject& self, SetObject& other) { return common(self, other) == size(self); },
          nb::is_operator())
      .def("__reduce__",
           [](nb::handle_t<SetObject> self) {
             return helper("bitsieve._pickling", "reduce_set")(self);
           })
      .def("__repr__", [=](SetObject& self) {
        return nb::str("<bitsieve.IntSet of {} members>").format(size(self));
      });
  type.attr("__hash__") = nb::none();
  bind_operation(type, SetOperation::set_and, "__and__", "__iand__");
  bind_operation(type, SetOperation::set_or, "__or__", "__ior__");
  bind_operation(type, SetOperation::set_xor, "__xor__", "__ixor__");
  bind_operation(type, SetOperation::set_minus, "__sub__", "__isub__");
}

}  // namespace bitsieve::python
