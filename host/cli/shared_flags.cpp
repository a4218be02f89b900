#include "host/cli/shared_flags.hpp"

#include <unistd.h>

#include <algorithm>
#include <limits>

#include "host/cli/terminal.hpp"
#include "host/cli/values.hpp"

namespace bitsieve::cli {
namespace {

const Choices<Format> formats{{"text", Format::text},  {"npy", Format::npy},
                              {"u32", Format::uint32}, {"u64", Format::uint64},
                              {"i32", Format::int32},  {"i64", Format::int64}};

const Choices<KeyType> key_types{{"int", KeyType::integer}};

const Choices<Device> devices{{"auto", Device::automatic},
                              {"cpu", Device::cpu},
                              {"cuda", Device::cuda},
                              {"reference", Device::reference}};

}  // namespace

void InputFlags::add_to(std::vector<Flag>& flags) {
  flags.push_back({"FILE", &files, "Input files; none, or -, is standard input"});
  flags.push_back(
      {"--from", &from, "Input format [text, or npy for a .npy file]", formats.names()});
  flags.push_back({"--type", &type, "Key type; int reads 0123 and +123 as 123", key_types.names()});
}

Input InputFlags::resolve() const {
  return {files, formats.find("--from", from), key_types.find("--type", type)};
}

void OutputFlags::add_path_to(std::vector<Flag>& flags) {
  flags.push_back({"-o,--output", &path, "Write here, replacing the file only when done", "FILE"});
}

void OutputFlags::add_to(std::vector<Flag>& flags) {
  add_path_to(flags);
  flags.push_back({"--to", &to, "Output format [text, or npy for a .npy file]", formats.names()});
}

Output OutputFlags::resolve() const {
  return {path.value_or("-"), formats.find("--to", to)};
}

void ExecutionFlags::add_host_flags_to(std::vector<Flag>& flags) {
  flags.push_back({"--threads", &threads, "CPU threads [one for each core]", "N"});
  flags.push_back({"--stats", &stats, "Show the device, the plan and each stage's time"});
}

void ExecutionFlags::add_to(std::vector<Flag>& flags) {
  flags.push_back({"--device", &device, "Where to work [auto]", devices.names()});
  flags.push_back({"--verify", &verify, "Check the result against the slow reference path"});
  add_host_flags_to(flags);
}

Execution ExecutionFlags::resolve(const Output* output) const {
  const std::uint64_t count = threads ? to_count("--threads", *threads) : 0;
  // A bar would get between the lines of a result that may end up on the same terminal.
  const bool shares_terminal =
      output != nullptr && output->path == "-" && lseek(STDOUT_FILENO, 0, SEEK_CUR) < 0;
  return {
      .device = devices.find("--device", device).value_or(Device::automatic),
      .threads = static_cast<unsigned>(
          std::min<std::uint64_t>(count, std::numeric_limits<unsigned>::max())),
      .verify = verify,
      .on_progress =
          [shares_terminal](const Progress& progress) {
            shares_terminal&& progress.stage == "writing" ? clear_progress()
                                                          : show_progress(progress);
          },
      .on_notice = print_message,
  };
}

void ExecutionFlags::finish(const Report& report) const {
  clear_progress();
  if (stats) print_report(report);
}

}  // namespace bitsieve::cli
