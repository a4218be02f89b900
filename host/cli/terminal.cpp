#include "host/cli/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "bitsieve/files.hpp"
#include "host/cli/fields.hpp"

namespace bitsieve::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

struct Bar {
  Clock::time_point next_draw = Clock::now() + 500ms;  // short work shows no bar at all
  std::string stage;
  bool visible = false;
};

Bar bar;

void to_standard_error(const std::string& text) {
  std::fputs(text.c_str(), stderr);
}

std::string describe(const Progress& progress) {
  if (progress.done == 0) return {};
  std::string amount = abbreviate(progress.done) + std::string(progress.unit);
  if (!progress.total) return amount;
  constexpr std::size_t width = 24;
  const double share = static_cast<double>(progress.done) /
                       static_cast<double>(std::max(*progress.total, progress.done));
  return fmt::format("[{:-<{}}] {:3.0f}%  {}",
                     std::string(static_cast<std::size_t>(share * width), '#'), width, 100 * share,
                     amount);
}

}  // namespace

void print_result(std::string_view text) {
  clear_progress();
  write_text({}, text);
}

void print_message(std::string_view message) {
  clear_progress();
  to_standard_error(fmt::format("bitsieve: {}\n", message));
}

void print_report(const Report& report) {
  clear_progress();
  std::string text =
      fmt::format("{:<20}{}\n{:<20}{}\n", "device", report.device, "plan", report.plan);
  double total = 0;
  for (const auto& [name, seconds] : report.stages) {
    text += fmt::format("{:<20}{:.3f} s\n", name, seconds);
    total += seconds;
  }
  to_standard_error(text + fmt::format("{:<20}{:.3f} s\n", "total", total));
}

void show_progress(const Progress& progress) {
  static const bool terminal = isatty(STDERR_FILENO) != 0;
  const Clock::time_point now = Clock::now();
  const bool new_stage = bar.visible && progress.stage != bar.stage;
  // Somebody who types the input is not waiting for it.
  const bool trickle = progress.stage == "reading" && progress.done < 100'000;
  if (!terminal || trickle || (now < bar.next_draw && !new_stage)) return;
  bar = {now + 100ms, std::string(progress.stage), true};
  to_standard_error(fmt::format("\r{} {}\x1b[K", progress.stage, describe(progress)));
}

void clear_progress() {
  if (bar.visible) to_standard_error("\r\x1b[K");
  bar.visible = false;
}

}  // namespace bitsieve::cli
