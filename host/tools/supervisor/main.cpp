// piso-supervise: runs piso's commands and sees to it that their processes end. See protocol.hpp.

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/descriptor_passing.hpp"
#include "tools/supervisor/landlock.hpp"
#include "tools/supervisor/process_tree.hpp"
#include "tools/supervisor/protocol.hpp"

namespace piso::supervisor {
namespace {

using namespace std::chrono_literals;

/// The command's description, split into its fields. They point into `text`.
struct Description {
  explicit Description(int file) : text(static_cast<std::size_t>(lseek(file, 0, SEEK_END)), '\0') {
    if (pread(file, text.data(), text.size(), 0) < 0) text.clear();
    for (char* field = text.data(); *field != '\0'; field += std::strlen(field) + 1) {
      switch (static_cast<Field>(*field)) {
        case Field::Argument: arguments.push_back(field + 1); break;
        case Field::Variable: variables.push_back(field + 1); break;
        case Field::Folder: folder = field + 1; break;
        case Field::Writable: writable = field + 1; break;
        case Field::Readable: readable.push_back(field + 1); break;
      }
    }
    arguments.push_back(nullptr);
    variables.push_back(nullptr);
  }

  std::string text;
  std::vector<char*> arguments;
  std::vector<char*> variables;
  const char* folder = "";
  const char* writable = nullptr;
  std::vector<const char*> readable;
};

[[noreturn]] void give_up(const char* what, int exit_code) {
  std::perror(what);
  _exit(exit_code);
}

[[noreturn]] void become_command(Description& command, const std::vector<int>& attachments) {
  setsid();  // Its `kill 0` must not reach the supervisor.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(attachments[kOutputWriter], STDOUT_FILENO);
  dup2(attachments[kOutputWriter], STDERR_FILENO);
  if (attachments.size() > kScript) dup2(attachments[kScript], kScriptFd);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (chdir(command.folder) != 0) give_up(command.folder, 126);
  if (command.writable != nullptr && !confine_this_process(command.writable, command.readable)) {
    give_up("cannot confine the command", 126);
  }
  environ = command.variables.data();
  execvp(command.arguments[0], command.arguments.data());
  give_up(command.arguments[0], 127);
}

/// Whether a signal has come that tells the supervisor itself to end.
bool is_told_to_end(int signals) {
  signalfd_siginfo info{};
  while (read(signals, &info, sizeof info) > 0) {
    if (info.ssi_signo != SIGCHLD) return true;
  }
  return false;
}

/// One command and all the processes that come from it.
class ProcessWatch {
 public:
  ProcessWatch(pid_t command, int output, int signals) : command_(command), output_(output), signals_(signals) {}

  /// Returns true if the processes have all ended by themselves, so that another command may follow.
  bool run() {
    while (reap()) {
      std::array<pollfd, 3> sources{{{signals_, POLLIN, 0}, {control_, POLLIN, 0}, {drained_, POLLIN, 0}}};
      poll(sources.data(), sources.size(), -1);
      if (sources[0].revents != 0 && is_told_to_end(signals_)) {
        end_processes();
        return false;
      }
      if (sources[1].revents != 0) read_control_socket();
      if (sources[2].revents != 0) discard_output();
      if (control_ < 0 && drained_ < 0) return false;
    }
    return control_ >= 0 && !released_ && !is_told_to_end(signals_);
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

  void read_control_socket() {
    if (const auto request = DescriptorMessage::receive(control_); request && request->number == kRelease) {
      released_ = true;
      drained_ = output_;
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
  int output_;
  int signals_;
  int control_ = kControlFd;
  int drained_ = -1;
  bool released_ = false;
};

/// Returns whether another command may follow.
bool run_command(const std::vector<int>& attachments, int signals) {
  Description description(attachments[kDescription]);
  const pid_t command = fork();
  if (command == 0) become_command(description, attachments);
  if (command < 0) {
    dup2(attachments[kOutputWriter], STDERR_FILENO);
    const unsigned char code = 126;
    send(kControlFd, &code, 1, MSG_NOSIGNAL);
    give_up("cannot start the command", code);
  }
  // The output ends when the command's processes have closed it.
  const int output = attachments[kOutputReader];
  for (const int attachment : attachments) {
    if (attachment != output) close(attachment);
  }
  const bool is_ready = ProcessWatch(command, output, signals).run();
  close(output);
  return is_ready;
}

int supervise() {
  if (fcntl(kControlFd, F_SETFD, FD_CLOEXEC) < 0) {
    std::fputs("piso-supervise is started by piso, not by hand\n", stderr);
    return 2;
  }
  closefrom(kControlFd + 1);  // Or it would hold a plugin's pipe open for as long as it waits.
  sigset_t watched;
  sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) sigaddset(&watched, signal);
  const int signals = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
  if (signals < 0) return 126;
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  while (const auto request = DescriptorMessage::receive(kControlFd)) {
    if (request->number != kStart || request->descriptors.size() <= kOutputReader) break;
    // Between commands there is nothing to clean up, so a signal may then end it at once.
    sigprocmask(SIG_BLOCK, &watched, nullptr);
    if (!run_command(request->descriptors, signals)) break;
    sigprocmask(SIG_UNBLOCK, &watched, nullptr);
    send(kControlFd, &kReady, 1, MSG_NOSIGNAL);
  }
  return 0;
}

}  // namespace
}  // namespace piso::supervisor

int main() {
  // No exit handlers: a leak checker's would start a process, which piso would take for one of the command's.
  _exit(piso::supervisor::supervise());
}
