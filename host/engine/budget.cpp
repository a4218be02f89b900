#include "host/engine/budget.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "host/io/system_memory.hpp"
#include "kernels/support/pipeline.hpp"

namespace bitsieve::engine {
namespace {

constexpr u64 mebibyte = u64{1} << 20;
constexpr u64 least_budget = 16 * mebibyte;
/// The program's code and stacks, and the buffers of one input and one output.
constexpr u64 program_bytes = 8 * mebibyte;
/// A job takes one thread for each so many bytes, and beside a filter can do with fewer.
constexpr u64 thread_bytes = 12 * mebibyte;
constexpr u64 least_thread_bytes = 4 * mebibyte;
/// An item of a pipeline has no use for more scratch than this.
constexpr u64 most_item_bytes = 128 * mebibyte;
/// Text takes so many times its size if its lines are short, for their views, hashes and answers,
constexpr u64 short_lines_factor = 40;
/// and so many if they are long, for its copies.
constexpr u64 long_lines_factor = 6;
/// Below this for each thread, or twice this in all, rounding buffers up and keeping freed ones
/// would show.
constexpr u64 tight_thread_bytes = 256 * mebibyte;

std::string spell(u64 bytes) {
  return fmt::format("{}M", core::divide_up(bytes, mebibyte));
}

[[noreturn]] void refuse_stated(std::string_view user, u64 needed, u64 stated) {
  throw Error(fmt::format("{} needs --memory {} or more, and the budget is {}", user, spell(needed),
                          spell(stated)));
}

unsigned threads_wanted(const Execution& execution) {
  if (execution.device == Device::reference) return 1;
  return execution.threads != 0 ? execution.threads : thread_count();
}

unsigned threads_within(u64 total, unsigned wanted) {
  return static_cast<unsigned>(std::clamp<u64>((total - program_bytes) / thread_bytes, 1, wanted));
}

/// The least budget with room for these bytes, which brings threads that need room in their turn.
u64 budget_beside(u64 bytes, unsigned threads) {
  u64 total = least_budget;
  while (true) {
    const u64 needed = program_bytes + bytes + threads_within(total, threads) * least_thread_bytes;
    if (needed <= total) return total;
    total = core::round_up(needed, mebibyte);
  }
}

/// A third stays free for caches and other programs. Far more is mapped than is ever touched.
u64 default_budget() {
  return std::max(least_budget,
                  std::min(io::available_memory() / 3 * 2, io::available_addresses() / 4));
}

}  // namespace

FilterAllowance::FilterAllowance(const Execution& execution, u64 taken)
    : memory_(execution.memory),
      taken_(taken),
      threads_(memory_ != 0 ? threads_wanted(execution) : 0),
      copies_(execution.verify ? 2 : 1) {}

void FilterAllowance::admit(u64 held, u64 more) const {
  if (memory_ != 0) {
    const u64 needed = budget_beside(taken_ + bytes_for(held + more), threads_);
    if (needed > memory_)
      refuse_stated(fmt::format("a filter of {}", spell(held + more)), needed, memory_);
  } else if (more > least_budget) {  // asking takes longer than making a small filter
    const u64 available = io::available_memory();
    if (bytes_for(more) + least_budget <= available) return;
    throw Error(fmt::format("the filter needs {} MiB of memory, and {} MiB are available",
                            (bytes_for(held + more) + least_budget) >> 20,
                            (bytes_for(held) + available) >> 20));
  }
}

Budget::Budget(const Execution& execution)
    : execution_(&execution), total_(execution.memory != 0 ? execution.memory : default_budget()) {
  if (total_ < least_budget) {
    throw Error(fmt::format("any job needs --memory {} or more, and the budget is {} bytes",
                            spell(least_budget), total_));
  }
  threads_ = threads_within(total_, threads_wanted(execution));
}

Budget Budget::less(u64 bytes, std::string_view user) const {
  const u64 needed = budget_beside(taken_ + bytes, threads_wanted(*execution_));
  if (execution_->memory != 0 && needed > total_) refuse_stated(user, needed, total_);
  Budget rest = *this;
  rest.taken_ += bytes;
  return rest;
}

Budget Budget::beside_filters(u64 bytes) const {
  return less(filters().bytes_for(bytes), "the filter");
}

Budget Budget::share(unsigned ways) const {
  Budget part = *this;
  part.ways_ *= ways;
  return part;
}

bool Budget::is_tight() const {
  return working_bytes() < std::max(threads_, 2U) * tight_thread_bytes;
}

u64 Budget::working_bytes() const {
  return std::max(total_ - std::min(total_, program_bytes + taken_), threads_ * least_thread_bytes);
}

Room Budget::room() const {
  const u64 scratch = std::min(working_bytes() / 3, live_items(threads_) * most_item_bytes);
  // A store learns that it is full only when a page more has been begun.
  return {(working_bytes() - scratch) / 8 * 7 / ways_, scratch};
}

u64 Budget::spare_bytes() const {
  return room().scratch / 2 + (execution_->memory != 0 ? 0 : total_ / 4);
}

u64 Budget::stretch(u64 bytes) const {
  return execution_->memory != 0 ? bytes : std::max(bytes, io::available_memory() / 8 * 7);
}

io::LineLimits Budget::line_limits() const {
  const u64 item_bytes = room().scratch / live_items(threads_);
  // Only a stated budget must hold even if every item has a line of the greatest length.
  const u64 line_room = execution_->memory != 0 ? item_bytes : room().scratch;
  return {std::min(io::max_line_bytes, line_room / long_lines_factor),
          item_bytes / short_lines_factor};
}

io::SpillPlace Budget::spill_place() const {
  return {execution_->temp_dir,
          std::clamp<u64>(std::bit_floor(working_bytes() / 1024), 4 << 10, 256 << 10)};
}

io::SpillPlace Budget::output_place() const {
  return {execution_->temp_dir, std::bit_floor(working_bytes() / 48)};
}

void Budget::refuse(std::string_view user, u64 store_bytes) const {
  const u64 needed = program_bytes + taken_ + store_bytes * ways_ / 7 * 12 + mebibyte;
  if (execution_->memory != 0) refuse_stated(user, needed, total_);
  throw Error(fmt::format("{} needs a memory budget of {}, and {} are available", user,
                          spell(needed), spell(total_)));
}

Lookout::Lookout(const Budget& budget)
    : step_(budget.execution_->memory != 0 ? unlimited
                                           : std::max(budget.room().store / 32, mebibyte)),
      floor_(budget.total_ / 2) {}

bool Lookout::sees_shortage(u64 more_bytes) {
  const u64 before = bytes_.fetch_add(more_bytes);
  return before / step_ != (before + more_bytes) / step_ && io::available_memory() < floor_;
}

}  // namespace bitsieve::engine
