#include "bitsieve/arrays.hpp"

#include "host/engine/arguments.hpp"
#include "host/engine/run.hpp"

namespace bitsieve {

template <IntegerKey Key>
std::size_t select(std::span<const Key> keys, Selection selection, std::span<Key> out,
                   std::span<std::uint64_t> counts, const Execution& execution) {
  const auto job = engine::array_job(keys, selection, out, counts);
  std::size_t size = 0;
  const auto work = [&](const std::shared_ptr<Backend>& backend, Device /*device*/) {
    size = backend->select(job);
  };
  engine::with_backend(execution, keys.size(), std::ref(work));
  return size;
}

#define INSTANTIATE(Key)                                                                       \
  template std::size_t select(std::span<const Key>, Selection, std::span<Key>, std::span<u64>, \
                              const Execution&);
BITSIEVE_FOR_INTEGER_KEYS(INSTANTIATE)

}  // namespace bitsieve
