#include "kernels/support/threads.hpp"

#include <pthread.h>

#include <utility>

namespace bitsieve {
namespace {

thread_local const ThreadScope* innermost = nullptr;
bool threads_lost = false;

}  // namespace

ThreadScope::ThreadScope(bool alone, const std::function<void()>& check)
    : outer_(std::exchange(innermost, this)), alone_(alone), check_(check) {}

ThreadScope::~ThreadScope() {
  innermost = outer_;
}

unsigned thread_count() {
  if (threads_lost || (innermost != nullptr && innermost->alone_)) return 1;
  [[maybe_unused]] static const int watching =
      pthread_atfork(nullptr, nullptr, [] { threads_lost = true; });
  return static_cast<unsigned>(tbb::this_task_arena::max_concurrency());
}

bool are_threads_lost() {
  return threads_lost;
}

bool is_pool_thread() {
  return innermost == nullptr && !threads_lost && tbb::this_task_arena::current_thread_index() > 0;
}

void check_interrupt() {
  if (innermost != nullptr && innermost->check_) innermost->check_();
}

}  // namespace bitsieve
