#include "host/cli/stop_signals.hpp"

#include <csignal>

namespace bitsieve::cli {
namespace {

std::atomic<bool> stop = false;
std::atomic<int> caught = 0;

void note_signal(int number) {
  caught = number;
  stop = true;
}

}  // namespace

const std::atomic<bool>& catch_stop_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // under nohup
    action.sa_handler = note_signal;
    action.sa_flags = static_cast<int>(SA_RESETHAND);
    sigaction(number, &action, nullptr);
  }
  return stop;
}

void raise_caught_signal() {
  if (caught != 0) std::raise(caught);
}

}  // namespace bitsieve::cli
