#include "host/engine/exact_set.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <random>

#include "host/engine/verify.hpp"
#include "kernels/core/mix.hpp"
#include "kernels/cpu/text_set.hpp"
#include "kernels/reference/filters.hpp"

namespace bitsieve::engine {

ExactSet::ExactSet(const Execution& execution)
    : seed_(core::mix(std::random_device()())),
      set_(execution.device == Device::reference ? reference::make_text_set()
                                                 : cpu::make_text_set()),
      reference_(execution.verify ? reference::make_text_set() : nullptr) {}

void ExactSet::hash(Keys keys, std::vector<u64>& hashes) const {
  hashes.resize(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i)
    hashes[i] = XXH3_64bits_withSeed(keys[i].data(), keys[i].size(), seed_);
}

void ExactSet::add_new(Keys keys, std::span<const u64> hashes, std::span<u8> fresh) {
  set_->add_new(keys, hashes, fresh);
  if (reference_)
    verify_answers(fresh, [&](auto expected) { reference_->add_new(keys, hashes, expected); });
}

void ExactSet::contains(Keys keys, std::span<const u64> hashes, std::span<u8> found) const {
  set_->contains(keys, hashes, found);
  if (reference_)
    verify_answers(found, [&](auto expected) { reference_->contains(keys, hashes, expected); });
}

}  // namespace bitsieve::engine
