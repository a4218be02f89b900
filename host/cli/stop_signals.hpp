// Ending in good order on SIGINT, SIGTERM and SIGHUP.
#pragma once

#include <atomic>

namespace bitsieve::cli {

/// From now on these signals only set the flag returned. The same one again kills as usual.
const std::atomic<bool>& catch_stop_signals();

/// Dies of the signal that was caught, if any, so that the shell learns of it.
void raise_caught_signal();

}  // namespace bitsieve::cli
