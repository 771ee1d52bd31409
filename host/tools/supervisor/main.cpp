// piso-supervise: runs one command for piso and sees to it that the command's processes end. See protocol.hpp.

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <string_view>
#include <vector>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/supervisor/landlock.hpp"
#include "tools/supervisor/process_tree.hpp"
#include "tools/supervisor/protocol.hpp"

namespace piso::supervisor {
namespace {

using namespace std::chrono_literals;

struct Arguments {
  const char* writable = nullptr;
  std::vector<const char*> readable;
  char** command = nullptr;
};

Arguments parse_arguments(char** argv) {
  Arguments arguments;
  for (++argv; argv[0] != nullptr && argv[1] != nullptr && arguments.command == nullptr; argv += 2) {
    const std::string_view flag = argv[0];
    if (flag == "--write") arguments.writable = argv[1];
    if (flag == "--read") arguments.readable.push_back(argv[1]);
    if (flag == "--") arguments.command = argv + 1;
  }
  return arguments;
}

[[noreturn]] void become_command(const Arguments& arguments) {
  setsid();  // Its `kill 0` must not reach the supervisor.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  close(kControlFd);
  close(kOutputFd);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (arguments.writable != nullptr && !confine_this_process(arguments.writable, arguments.readable)) {
    std::perror("cannot confine the command");
    _exit(126);
  }
  execvp(arguments.command[0], arguments.command);
  std::perror(arguments.command[0]);
  _exit(127);
}

class Supervisor {
 public:
  Supervisor(pid_t command, int signals) : command_(command), signals_(signals) {}

  void run() {
    while (reap()) {
      std::array<pollfd, 3> sources{{{signals_, POLLIN, 0}, {control_, POLLIN, 0}, {drained_, POLLIN, 0}}};
      poll(sources.data(), sources.size(), -1);
      if (sources[0].revents != 0 && next_signal() != SIGCHLD) return end_processes();
      if (sources[1].revents != 0) read_control_socket();
      if (sources[2].revents != 0) discard_output();
      if (control_ < 0 && drained_ < 0) return;
    }
  }

 private:
  /// Collects the processes that have ended. False once none is left.
  bool reap() const {
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
      const auto code = static_cast<unsigned char>(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
      if (ended == command_) send(kControlFd, &code, 1, MSG_NOSIGNAL);
    }
    return ended == 0;
  }

  unsigned next_signal() const {
    signalfd_siginfo info{};
    return read(signals_, &info, sizeof info) > 0 ? info.ssi_signo : SIGCHLD;
  }

  void read_control_socket() {
    char order = 0;
    if (read(control_, &order, 1) == 1 && order == kRelease) {
      released_ = true;
      drained_ = kOutputFd;
    } else {
      control_ = -1;
      end_processes();
    }
  }

  /// Without a reader, a server in the background would block, or die of SIGPIPE at its next log line.
  void discard_output() {
    std::array<char, 1 << 16> buffer;
    if (read(drained_, buffer.data(), buffer.size()) <= 0) drained_ = -1;
  }

  /// Returns whether any process took the signal.
  bool signal_processes(int signal) const {
    bool any = false;
    for (const Process& process : descendants_of(getpid())) {
      const bool detached = process.session != command_ || process.ignores_hangup;
      if (!(released_ && detached) && kill(process.pid, signal) == 0) any = true;
    }
    return any;
  }

  void signal_until_gone(int signal, std::chrono::milliseconds max_wait) const {
    const auto deadline = std::chrono::steady_clock::now() + max_wait;
    while (reap() && signal_processes(signal) && std::chrono::steady_clock::now() < deadline) poll(nullptr, 0, 5);
  }

  /// SIGTERM comes first, so that git and its like can remove their lock files.
  void end_processes() const {
    signal_processes(SIGTERM);
    signal_until_gone(SIGCONT, 300ms);
    signal_until_gone(SIGKILL, 2s);
  }

  pid_t command_;
  int signals_;
  int control_ = kControlFd;
  int drained_ = -1;
  bool released_ = false;
};

int supervise(const Arguments& arguments) {
  if (arguments.command == nullptr || fcntl(kControlFd, F_GETFD) < 0) {
    std::fputs("piso-supervise is started by piso, not by hand\n", stderr);
    return 2;
  }
  sigset_t watched;
  sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) sigaddset(&watched, signal);
  sigprocmask(SIG_BLOCK, &watched, nullptr);
  const int signals = signalfd(-1, &watched, SFD_CLOEXEC);
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  const pid_t command = signals < 0 ? -1 : fork();
  if (command < 0) {
    std::perror("cannot start the command");
    return 126;
  }
  if (command == 0) become_command(arguments);
  close(STDOUT_FILENO);  // The output ends when the command's processes have closed it.
  close(STDERR_FILENO);
  Supervisor(command, signals).run();
  return 0;
}

}  // namespace
}  // namespace piso::supervisor

int main(int /*argc*/, char** argv) {
  // No exit handlers: a leak checker's would start a process, which piso would take for one of the command's.
  _exit(piso::supervisor::supervise(piso::supervisor::parse_arguments(argv)));
}
