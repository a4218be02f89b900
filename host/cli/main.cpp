#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <exception>
#include <new>

#include "bitsieve/types.hpp"
#include "host/cli/parser.hpp"
#include "host/cli/stop_signals.hpp"
#include "host/cli/terminal.hpp"

namespace {

enum ExitStatus { success = 0, failure = 1, wrong_usage = 2 };

/// Otherwise the first file opened would take a closed stream's place, and receive its text. The
/// stand-ins are opened the wrong way round, so that using them still fails.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

ExitStatus run(int argc, char** argv) {
  using namespace bitsieve::cli;
  try {
    const auto commands = make_commands();
    if (Command* command = parse_arguments(argc, argv, commands)) command->run();
    return success;
  } catch (const bitsieve::BrokenPipe&) {
    return success;
  } catch (const bitsieve::UsageError& error) {
    print_message(error.what());
    return wrong_usage;
  } catch (const std::bad_alloc&) {
    print_message("out of memory");
    return failure;
  } catch (const std::exception& error) {
    print_message(error.what());
    return failure;
  }
}

}  // namespace

int main(int argc, char** argv) {
  occupy_closed_streams();
  // The failed write reports these, and the job then ends in good order.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const ExitStatus status = run(argc, argv);
  bitsieve::cli::raise_caught_signal();
  return status;
}
