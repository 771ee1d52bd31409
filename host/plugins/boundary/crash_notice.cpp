#include "plugins/boundary/crash_notice.hpp"

#include <csignal>

#include <unistd.h>

#include "base/fd.hpp"
#include "plugins/boundary/library.hpp"

namespace piso::plugins {
namespace {

void on_fatal_signal(int signal) {
  if (const char* const file = Library::running_here()) {
    const char* const advice = " crashed; `piso -c` continues the session, and `-ne` leaves plugins out\n";
    for (const char* part : {"piso: the plugin ", file, advice}) {
      if (!write_all(STDERR_FILENO, part)) break;
    }
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void name_crashing_plugins() {
  for (const int signal : {SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL}) {
    // A handler that is there already, such as a sanitizer's or the terminal's, has more important work to do.
    struct sigaction current{};
    if (sigaction(signal, nullptr, &current) == 0 && current.sa_handler == SIG_DFL) {
      std::signal(signal, on_fatal_signal);
    }
  }
}

}  // namespace piso::plugins
