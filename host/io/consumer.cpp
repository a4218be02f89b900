#include "host/io/consumer.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <limits>
#include <thread>
#include <utility>

#include "bitsieve/types.hpp"

namespace bitsieve::io {

Consumer::Consumer(const File& output) : output_(output), mode_(output.status().st_mode) {}

std::size_t Consumer::wait_for_room() const {
  if (!S_ISFIFO(mode_) && !S_ISSOCK(mode_)) return std::numeric_limits<std::size_t>::max();
  const short events = output_.poll(POLLOUT, brief_wait);
  if ((events & (POLLERR | POLLHUP)) != 0) throw BrokenPipe();
  if (events == 0) return 0;
  // A pipe holds pages, and any two neighbours are at least half full.
  const long capacity = fcntl(output_.descriptor(), F_GETPIPE_SZ);
  return static_cast<std::size_t>(
      std::max<long>(PIPE_BUF, capacity - 2 * static_cast<long>(unread_bytes() + PIPE_BUF)));
}

bool Consumer::wait_until_delivered() const {
  using namespace std::chrono_literals;
  if (S_ISREG(mode_)) output_.sync();
  constexpr auto patience = 5s;
  auto deadline = std::chrono::steady_clock::now();
  for (std::size_t unread = std::numeric_limits<std::size_t>::max();;) {
    const bool gone = (output_.poll(0, 0ms) & POLLERR) != 0;
    const std::size_t before = std::exchange(unread, unread_bytes());
    if (unread == 0 && !(gone && S_ISSOCK(mode_))) return true;
    if (gone) throw BrokenPipe();
    if (unread < before) deadline = std::chrono::steady_clock::now() + patience;
    if (std::chrono::steady_clock::now() >= deadline) return false;
    std::this_thread::sleep_for(1ms);
  }
}

std::size_t Consumer::unread_bytes() const {
  int bytes = 0;
  if (S_ISFIFO(mode_)) ioctl(output_.descriptor(), FIONREAD, &bytes);
  if (S_ISSOCK(mode_)) ioctl(output_.descriptor(), TIOCOUTQ, &bytes);
  return static_cast<std::size_t>(bytes);
}

}  // namespace bitsieve::io
