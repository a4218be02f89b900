#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <array>

#include "host/python/list_reader.hpp"
#include "host/python/names.hpp"
#include "host/python/objects.hpp"

namespace bitsieve::python {
namespace {

using namespace nb::literals;
using Path = std::filesystem::path;
using Answers = std::span<std::uint8_t>;

enum class Action { add, add_new, look_up };

/// One call of `add`, `add_new` or `contains`.
class Pass {
 public:
  Pass(FilterObject& self, Action action)
      : self_(self),
        action_(action),
        turn_(action == Action::look_up ? Turn::Needs{.read = {&self}}
                                        : Turn::Needs{.changed = &self}) {}

  nb::object operator()(const Integers& keys) {
    const Answers answers = make_answers(keys.shape());
    const auto all = std::visit([](auto span) { return BloomFilter::Keys(span); }, keys.keys());
    if (keys.size() > 0)
      turn_.run(weight(keys.size()), [&] { apply(KeyType::integer, all, answers, 0); });
    return flags_;
  }

  nb::object operator()(const ListOfStrings& keys) {
    const std::size_t size = nb::len(keys.list);
    const Answers answers = make_answers(size);
    if (!self_.filter && action_ != Action::look_up)
      turn_.run(long_work, [&] { self_.made_for(KeyType::text); });
    if (!self_.filter) std::fill(answers.begin(), answers.end(), 0);
    for (ListReader reader(keys.list); self_.filter && reader.position() < size;) {
      const std::size_t first = reader.position();
      if (first > 0) Turn::pause();
      apply(KeyType::text, reader.next_batch(size - first), answers, first);
    }
    return keys.shape.is_none() || flags_.is_none() ? flags_ : flags_.attr("reshape")(keys.shape);
  }

  nb::object operator()(ArrowStrings& keys) {
    const std::size_t size = keys.size();
    const Answers answers = make_answers(size);
    const StringStream stream(size, [&](std::span<std::string_view> room) {
      keys.read(room);
      return room.size();
    });
    if (size > 0) turn_.run(weight(size), [&] { apply(KeyType::text, stream, answers, 0); });
    return flags_;
  }

  nb::object operator()(OnGpu /*keys*/) { return nb::none(); }

 private:
  Answers make_answers(std::span<const npy_intp> shape) {
    if (action_ == Action::add) return {};
    flags_ = new_array(shape, NPY_BOOL);
    return items_of<std::uint8_t>(flags_);
  }

  Answers make_answers(std::size_t size) {
    return make_answers(std::array{static_cast<npy_intp>(size)});
  }

  [[nodiscard]] std::uint64_t weight(std::size_t keys) const {
    return self_.filter ? keys : long_work;
  }

  void apply(KeyType type, const BloomFilter::Keys& keys, Answers all, std::size_t first) {
    if (action_ == Action::add) return self_.made_for(type).add(keys);
    const Answers answers =
        all.subspan(first, std::visit([](const auto& some) { return some.size(); }, keys));
    if (action_ == Action::add_new) return self_.made_for(type).add_new(keys, answers);
    self_.filter ? self_.filter->may_contain(keys, answers)
                 : std::fill(answers.begin(), answers.end(), 0);
  }

  FilterObject& self_;
  Action action_;
  Turn turn_;
  nb::object flags_ = nb::none();
};

bool has(FilterObject& self, nb::handle object) {
  const auto look_up = [&](const auto& key) {
    return Turn::glance(&self, [&] { return self.filter && self.filter->may_contain(key); });
  };
  const std::optional<std::string_view> text = read_string(object);
  return text ? look_up(*text) : look_up(read_key(object));
}

template <Action Act>
nb::object pass(FilterObject& self, nb::handle object) {
  if (const std::optional<std::string_view> text = read_string(object);
      text && Act != Action::look_up) {
    const Turn turn({.changed = &self});
    const std::span key(&*text, 1);
    std::uint8_t fresh = 0;
    Act == Action::add ? self.made_for(KeyType::text).add(key)
                       : self.made_for(KeyType::text).add_new(key, {&fresh, 1});
    return Act == Action::add ? nb::none() : nb::object(nb::bool_(fresh != 0));
  }
  Keys keys = read_keys(object);
  if (std::holds_alternative<OnGpu>(keys)) {
    return helper("bitsieve._gpu", Act == Action::add       ? "add"
                                   : Act == Action::add_new ? "add_new"
                                                            : "look_up")(nb::find(self), object);
  }
  const nb::object flags = std::visit(Pass(self, Act), keys);
  return flags.is_none() ? flags : answer(flags);
}

std::uint64_t to_capacity(nb::handle capacity) {
  if (nb::int_(capacity).not_equal(capacity) || capacity < nb::int_(1))
    throw nb::value_error("capacity must be a whole number above 0");
  return nb::cast<std::uint64_t>(nb::int_(capacity));
}

void construct(FilterObject* self, nb::handle capacity, double fpr,
               std::optional<std::string_view> type, DeviceName device, Threads threads) {
  FilterObject made{{KeyType::text, to_capacity(capacity), fpr}, make_execution(device, threads)};
  plan_filter(made.spec.capacity, fpr);  // refuses now what the first keys would find impossible
  if (type) Turn().run(long_work, [&, known = to_key_type(*type)] { made.made_for(known); });
  new (self) FilterObject(std::move(made));
}

/// Runs `work(filter)`, with an empty one of this type if no keys have come yet.
template <class Work>
auto with_filter(const FilterObject& self, KeyType type, const Work& work) {
  return self.filter ? work(*self.filter)
                     : work(FilterObject{self.spec, self.execution}.made_for(type));
}

template <class Work>
auto read(const FilterObject& self, const Work& work) {
  return Turn({.read = {&self}}).run(long_work, [&] {
    return with_filter(self, KeyType::text, work);
  });
}

/// For a turn that reads both.
std::optional<BloomFilter> merged(const FilterObject& self, const FilterObject& other) {
  const KeyType type = self.filter    ? self.filter->spec().type
                       : other.filter ? other.filter->spec().type
                                      : KeyType::text;
  BloomFilter both = with_filter(self, type, [&](const BloomFilter& one) {
    return with_filter(other, type, [&](const BloomFilter& another) { return one | another; });
  });
  return self.filter || other.filter ? std::optional(std::move(both)) : std::nullopt;
}

FilterObject load(const Path& path, DeviceName device, Threads threads) {
  const Execution execution = make_execution(device, threads);
  BloomFilter filter = Turn().run(long_work, [&] { return BloomFilter::load(path, execution); });
  return {filter.spec(), execution, std::move(filter)};
}

nb::dict info(const FilterObject& self) {
  const FilterInfo found = read(self, [](const BloomFilter& filter) { return filter.info(); });
  nb::dict fields;
  fields["keys"] = found.keys;
  fields["bytes"] = found.bytes;
  fields["layers"] = found.layers;
  fields["fill"] = found.fill;
  fields["current_fpr"] = found.current_rate;
  return fields;
}

int contains_slot(PyObject* self, PyObject* key) {
  return as_slot([&] { return has(object_in<FilterObject>(self), key); });
}

}  // namespace

void bind_filters(nb::module_& module) {
  static const std::array slots{PyType_Slot{Py_sq_contains, reinterpret_cast<void*>(contains_slot)},
                                PyType_Slot{}};
  const auto key_type = [](const FilterObject& self) {
    const Turn turn({.read = {&self}});
    return self.filter ? std::optional(name_of(self.filter->spec().type)) : std::nullopt;
  };
  const auto copy = [](const FilterObject& self) {
    return Turn({.read = {&self}}).run(long_work, [&] { return self; });
  };
  const auto unite = [](const FilterObject& self, const FilterObject& other) {
    return FilterObject{
        self.spec, self.execution,
        Turn({.read = {&self, &other}}).run(long_work, [&] { return merged(self, other); })};
  };
  const auto unite_in_place = [](FilterObject& self, const FilterObject& other) {
    Turn({.read = {&other}, .changed = &self}).run(long_work, [&] {
      self.filter = merged(self, other);
    });
    return nb::find(self);
  };
  const auto save = [](const FilterObject& self, const Path& path) {
    read(self, [&](const BloomFilter& filter) { filter.save(path); });
  };

  nb::class_<FilterObject>(
      module, "BloomFilter",
      "Never misses a member, and takes strangers for members at the rate `fpr`.",
      nb::type_slots(slots.data()))
      .def("__init__", construct, "capacity"_a, "fpr"_a = 0.01, nb::kw_only(),
           "type"_a = nb::none(), "device"_a = nb::none(), "threads"_a = nb::none())
      .def("add", pass<Action::add>, "keys"_a, "Adds one key or many.")
      .def("add_new", pass<Action::add_new>, "keys"_a,
           "Adds keys, and answers whether each was new. Of equal keys, only the first can be.")
      .def("contains", pass<Action::look_up>, "keys"_a, "Whether each key may be a member.")
      .def("info", info, "The number of keys, the size and the rate so far. It reads every bit.")
      .def("copy", copy)
      .def("save", save, "path"_a, "Writes a file that the command line opens, atomically.")
      .def_static("load", load, "path"_a, nb::kw_only(), "device"_a = nb::none(),
                  "threads"_a = nb::none())
      .def_prop_ro("capacity", [](const FilterObject& self) { return self.spec.capacity; })
      .def_prop_ro("fpr", [](const FilterObject& self) { return self.spec.rate; })
      .def_prop_ro("type", key_type, "None until it is named or the first keys come.")
      .def("__or__", unite, nb::is_operator())
      .def("__ior__", unite_in_place, nb::is_operator())
      .def("__copy__", copy)
      .def("__reduce__",
           [](nb::handle_t<FilterObject> self) {
             return helper("bitsieve._pickling", "reduce_filter")(self);
           })
      .def("__repr__", [=](const FilterObject& self) {
        return nb::str("bitsieve.BloomFilter({}, fpr={}, type={!r})")
            .format(self.spec.capacity, self.spec.rate, key_type(self));
      });
}

}  // namespace bitsieve::python
