#include "bitsieve/lines.hpp"
#include "host/engine/key_list.hpp"
#include "host/engine/run.hpp"
#include "host/io/output_file.hpp"

namespace bitsieve {

Report dedup_files(const DedupJob& job, const Execution& execution) {
  struct Item : io::KeyedLines {
    std::vector<u64> hashes;
    std::vector<u8> fresh;
    std::string_view text;
  };
  return engine::run_job(execution, [&](engine::Run& run) {
    io::OutputFile file(job.output.path, io::durability_for(job.output, job.input));
    engine::ExactSet seen(execution);
    const auto hash = [&](Item& item) {
      seen.hash(item.keys, item.hashes);
      item.fresh.resize(item.keys.size());
    };
    const auto total_bytes = static_cast<double>(io::input_bytes(job.input).value_or(0));
    double bytes = 1;
    const auto sift = [&](Item& item) {
      bytes += static_cast<double>(item.bytes());
      seen.expect_growth(total_bytes / bytes);
      seen.add_new(item.keys, item.hashes, item.fresh);
    };
    io::read_keyed_lines<Item>(
        job.input, engine::line_rules(job.input, job.input.type.value_or(KeyType::text), execution),
        execution, in_parallel(hash), in_order(sift), in_parallel([](Item& item) {
          item.text = item.gather(0, item.fresh, 1, Item::Keyless::kept);
        }),
        in_order([&](const Item& item) {
          file.write(item.header);
          file.write(item.text);
        }));
    file.commit();
    run.note_cpu_only();
    run.report.plan = "exact hash table";
    run.watch.lap("read and write");
  });
}

}  // namespace bitsieve
