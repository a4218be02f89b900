// From the public API's typed spans to the backends' patterns, checked on the way.
#pragma once

#include <functional>
#include <type_traits>

#include "bitsieve/set.hpp"
#include "kernels/backend.hpp"

namespace bitsieve::engine {

template <class Key>
auto as_patterns(std::span<Key> keys) {
  return std::span(reinterpret_cast<std::make_unsigned_t<Key>*>(keys.data()), keys.size());
}

inline Patterns patterns_of(IntSet::Keys keys) {
  return std::visit(
      []<class Key>(std::span<const Key> span) {
        return Patterns{as_patterns(span), std::is_signed_v<Key>};
      },
      keys);
}

template <class Keys>
void check_answers(const Keys& keys, std::span<u8> answers) {
  if (std::visit([](const auto& all) { return all.size(); }, keys) != answers.size())
    throw UsageError("there must be one answer for each key");
}

template <class Key>
ArrayJob<std::make_unsigned_t<Key>> array_job(std::span<const Key> keys, Selection selection,
                                              std::span<Key> out, std::span<u64> counts) {
  const std::size_t size = keys.size();
  if (out.size() < size || (selection == Selection::counts && counts.size() < size)) {
    throw UsageError("the output needs room for as many values as there are keys");
  }
  if (keys.data() != out.data() && std::less()(keys.data(), out.data() + size) &&
      std::less()(out.data(), keys.data() + size)) {
    throw UsageError("the output must be the keys themselves, or must not overlap them");
  }
  return {as_patterns(keys), as_patterns(out), counts, selection, std::is_signed_v<Key>};
}

/// The part of `out` that the set's members go to.
template <class Key>
PatternRoom room_for(const IntSet& set, std::span<Key> out) {
  if (out.size() < set.size()) throw UsageError("the output needs room for every member");
  if (!set.fits<Key>()) {
    throw Error("the members, from " + to_text(set.min().value(), KeyType::integer) + " to " +
                to_text(set.max().value(), KeyType::integer) + ", do not fit in " +
                (std::is_signed_v<Key> ? "int" : "uint") + std::to_string(8 * sizeof(Key)));
  }
  return as_patterns(out.first(set.size()));
}

}  // namespace bitsieve::engine

/// Calls `instantiate(Key)` for each IntegerKey.
#define BITSIEVE_FOR_INTEGER_KEYS(instantiate) \
  instantiate(u32) instantiate(i32) instantiate(u64) instantiate(i64)
