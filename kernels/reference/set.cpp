#include "kernels/reference/set.hpp"

#include <algorithm>
#include <iterator>
#include <type_traits>
#include <vector>

#include "kernels/delivery.hpp"

namespace bitsieve::reference {
namespace {

/// Wide enough for int64 and uint64 alike.
using Value = __int128_t;
using Values = std::vector<Value>;

Values values_of(Patterns patterns) {
  Values values;
  const auto widen = [&]<class Key>(std::span<const Key> keys) {
    for (const Key key : keys) {
      values.push_back(patterns.is_signed ? Value{static_cast<std::make_signed_t<Key>>(key)}
                                          : Value{key});
    }
  };
  std::visit(widen, patterns.keys);
  return values;
}

Values values_of(core::SetView set) {
  Values values;
  for (const core::SetSlice& slice : set) {
    for_each_member(set.members(slice), [&](u16 low) {
      values.push_back(Value{slice.number} * core::set_slice_values + low);
    });
  }
  return values;
}

Values combine_values(SetOperation operation, const Values& a, const Values& b) {
  Values result;
  const auto out = std::back_inserter(result);
  switch (operation) {
    case SetOperation::set_and:
      std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), out);
      break;
    case SetOperation::set_or: std::set_union(a.begin(), a.end(), b.begin(), b.end(), out); break;
    case SetOperation::set_xor:
      std::set_symmetric_difference(a.begin(), a.end(), b.begin(), b.end(), out);
      break;
    case SetOperation::set_minus:
      std::set_difference(a.begin(), a.end(), b.begin(), b.end(), out);
      break;
  }
  return result;
}

class ReferenceSet final : public Set {
 public:
  explicit ReferenceSet(Values ascending) : values_(std::move(ascending)) {
    SetPacker packer;
    for (const Value value : values_)
      packer.add(static_cast<i64>(value >> core::set_slice_bits), static_cast<u16>(value));
    image_ = packer.finish();
  }

  [[nodiscard]] SetFacts facts() const override { return facts_of(image_); }
  [[nodiscard]] core::SetView view() const override { return image_.view(); }

  void contains(Patterns keys, std::span<u8> found) const override {
    const Values wanted = values_of(keys);
    for (std::size_t i = 0; i < wanted.size(); ++i)
      found[i] = std::binary_search(values_.begin(), values_.end(), wanted[i]);
  }

  [[nodiscard]] std::unique_ptr<Set> combine(SetOperation operation,
                                             const Set& other) const override {
    return std::make_unique<ReferenceSet>(
        combine_values(operation, values_, values_of(other.view())));
  }

  [[nodiscard]] u64 count_common(const Set& other) const override {
    return combine_values(SetOperation::set_and, values_, values_of(other.view())).size();
  }

  void write(Sink& sink) const override {
    deliver(values_.size(), {Selection::distinct}, sink,
            [&](u64 first, auto keys, auto /*counts*/) {
              std::copy_n(values_.data() + first, keys.size(), keys.begin());
            });
  }

  void copy_to(PatternRoom out) const override {
    std::visit([&](auto keys) { std::copy(values_.begin(), values_.end(), keys.begin()); }, out);
  }

 private:
  Values values_;
  SetImage image_;
};

}  // namespace

std::unique_ptr<Set> make_set(Patterns keys) {
  Values values = values_of(keys);
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return std::make_unique<ReferenceSet>(std::move(values));
}

std::unique_ptr<Set> make_set(core::SetView set) {
  return std::make_unique<ReferenceSet>(values_of(set));
}

}  // namespace bitsieve::reference
