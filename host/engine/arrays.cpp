#include "bitsieve/arrays.hpp"

#include <type_traits>

#include "host/engine/run.hpp"

namespace bitsieve {
namespace {

template <class Key>
void check_arguments(const ArrayJob<Key>& job) {
  const std::size_t size = job.keys.size();
  if (job.out.size() < size || (job.selection == Selection::counts && job.counts.size() < size)) {
    throw UsageError("the output needs room for as many values as there are keys");
  }
  const Key* in = job.keys.data();
  const Key* out = job.out.data();
  if (in != out && std::less()(in, out + size) && std::less()(out, in + size)) {
    throw UsageError("the output must be the keys themselves, or must not overlap them");
  }
}

}  // namespace

template <IntegerKey Key>
std::size_t select(std::span<const Key> keys, Selection selection, std::span<Key> out,
                   std::span<std::uint64_t> counts, const Execution& execution) {
  using Pattern = std::make_unsigned_t<Key>;
  const ArrayJob<Pattern> job{{reinterpret_cast<const Pattern*>(keys.data()), keys.size()},
                              {reinterpret_cast<Pattern*>(out.data()), out.size()},
                              counts,
                              selection,
                              std::is_signed_v<Key>};
  check_arguments(job);
  std::size_t size = 0;
  engine::with_backend(execution, keys.size(),
                       [&](const std::shared_ptr<Backend>& backend, Device /*device*/) {
                         size = backend->select(job);
                       });
  return size;
}

template std::size_t select(std::span<const u32>, Selection, std::span<u32>, std::span<u64>,
                            const Execution&);
template std::size_t select(std::span<const i32>, Selection, std::span<i32>, std::span<u64>,
                            const Execution&);
template std::size_t select(std::span<const u64>, Selection, std::span<u64>, std::span<u64>,
                            const Execution&);
template std::size_t select(std::span<const i64>, Selection, std::span<i64>, std::span<u64>,
                            const Execution&);

}  // namespace bitsieve
