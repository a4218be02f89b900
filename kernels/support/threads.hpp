// The one door to oneTBB's threads.
#pragma once

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <functional>

#include "kernels/core/portable.hpp"

namespace bitsieve {

/// While it lives, it sets the terms for the work that this thread starts.
class ThreadScope {
 public:
  /// `check` must outlive it, and may be empty.
  ThreadScope(bool alone, const std::function<void()>& check);
  ThreadScope(const ThreadScope&) = delete;
  ThreadScope& operator=(const ThreadScope&) = delete;
  ~ThreadScope();

 private:
  friend unsigned thread_count();
  friend void check_interrupt();

  const ThreadScope* outer_;
  bool alone_;
  const std::function<void()>& check_;
};

/// With 1, work runs on the calling thread and leaves oneTBB alone.
unsigned thread_count();

/// So it is in the child of a `fork`, which may also have inherited their locks. It works alone.
bool are_threads_lost();

/// Whether any work has gone to oneTBB yet. Its start takes a millisecond.
inline std::atomic<bool> has_pool_started = false;

/// Whether this is one of oneTBB's own threads, at work.
bool is_pool_thread();

/// On the thread that started a job, lets its caller end it by throwing.
void check_interrupt();

/// Calls `work(context)` apart from any parallel work of the caller's, whose cancellation would end
/// our loops early and without a word.
template <class Work>
void run_apart(const Work& work) {
  if (!has_pool_started) has_pool_started = true;
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::this_task_arena::isolate([&] { work(context); });
}

/// Cuts [0, size) into shares, and calls `work(first, count)` for each on any thread.
template <class Work>
void for_each_share(u64 size, u64 share, const Work& work) {
  if (size <= share) return size > 0 ? work(u64{0}, size) : void();
  const auto do_shares = [&](const tbb::blocked_range<u64>& shares) {
    for (u64 i = shares.begin(); i < shares.end(); ++i) {
      check_interrupt();
      work(i * share, std::min(share, size - i * share));
    }
  };
  const tbb::blocked_range<u64> all(0, core::divide_up(size, share));
  if (thread_count() == 1) return do_shares(all);
  run_apart([&](auto& context) {
    tbb::parallel_for(all, do_shares, tbb::simple_partitioner(), context);
  });
}

}  // namespace bitsieve
