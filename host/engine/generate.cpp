#include "bitsieve/generate.hpp"

#include "host/engine/int_generator.hpp"
#include "host/engine/progress_sink.hpp"
#include "host/engine/run.hpp"
#include "host/io/integer_writer.hpp"
#include "kernels/delivery.hpp"

namespace bitsieve {

Report generate_ints(const IntRecipe& recipe, const Output& output, const Execution& execution) {
  const engine::IntGenerator generator(recipe);
  const bool is_signed = generator.type().is_signed;
  Report report{"cpu", "generate", {}};
  engine::Stopwatch watch(report);
  engine::with_threads(execution.threads, [&] {
    io::OutputFile file(output.path);
    io::IntegerWriter writer(file, io::output_format(output),
                             {is_signed, generator.type(), recipe.count},
                             engine::text_path(execution));
    engine::ProgressSink sink(writer, recipe.count, execution);
    deliver(recipe.count, {.is_signed = is_signed}, sink,
            [&](u64 first, auto keys, auto /*counts*/) { generator.fill(first, keys); });
    writer.commit();
  });
  watch.lap("generate and write");
  return report;
}

void generate_ints(const IntRecipe& recipe, std::uint64_t first, std::span<std::uint64_t> out) {
  if (first > recipe.count || out.size() > recipe.count - first) {
    throw UsageError("the recipe has fewer values than were asked for");
  }
  engine::IntGenerator(recipe).fill(first, out);
}

}  // namespace bitsieve
