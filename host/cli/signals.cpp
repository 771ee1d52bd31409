#include "cli/signals.hpp"

#include <array>
#include <csignal>
#include <cstdlib>

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/error.hpp"

namespace piso {
namespace {

constexpr int kGraceMs = 3000;

Fd open_signals() {
  // A closed pipe and a file size limit are then errors of the write that meets them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // Ignored, as a parent may leave it, children could not be waited for.

  sigset_t ending;
  ::sigemptyset(&ending);
  ::sigaddset(&ending, SIGINT);
  ::sigaddset(&ending, SIGTERM);
  struct sigaction on_hangup{};
  ::sigaction(SIGHUP, nullptr, &on_hangup);
  if (on_hangup.sa_handler != SIG_IGN) ::sigaddset(&ending, SIGHUP);  // nohup keeps its meaning.

  ::pthread_sigmask(SIG_BLOCK, &ending, nullptr);
  Fd signals(::signalfd(-1, &ending, SFD_CLOEXEC));
  if (!signals) throw_errno("cannot watch for signals");
  return signals;
}

}  // namespace

SignalWatch::SignalWatch() : signals_(open_signals()), thread_([this] { watch(); }) {}

SignalWatch::~SignalWatch() {
  dismissed_.signal();
  thread_.join();
}

SignalWatch::Heard SignalWatch::listen(int timeout_ms) {
  std::array<pollfd, 2> sources{{{signals_.get(), POLLIN, 0}, {dismissed_.fd(), POLLIN, 0}}};
  while (::poll(sources.data(), sources.size(), timeout_ms) < 0 && errno == EINTR) {
  }
  if (sources[1].revents != 0) return Heard::Dismissal;
  signalfd_siginfo signal{};
  if (sources[0].revents == 0 || ::read(signals_.get(), &signal, sizeof signal) < 0) return Heard::Nothing;
  received_ = static_cast<int>(signal.ssi_signo);
  return Heard::Signal;
}

void SignalWatch::watch() {
  if (listen(-1) != Heard::Signal) return;
  // Stop callbacks run on the thread that asks, and this one has to keep time.
  const std::jthread stopping([this] { stop_.request_stop(); });
  if (listen(kGraceMs) != Heard::Dismissal) std::quick_exit(exit_code(1));
}

}  // namespace piso
