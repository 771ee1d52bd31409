// Shell::run starts the supervisor with a pipe for the output and a control socket. CommandWatch passes the output on
// until the exit code comes on that socket, and shuts the socket on a timeout or an abort. If processes are left after
// that, the Shell keeps the socket open, and they live until it closes.
#include "tools/shell.hpp"

#include <algorithm>
#include <array>
#include <csignal>

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/error.hpp"
#include "tools/supervisor/landlock.hpp"
#include "tools/supervisor/protocol.hpp"

namespace piso {
namespace {

constexpr Millis kProgressInterval(100);
/// How long output is awaited from background processes once the shell has exited.
constexpr Millis kDrainPeriod(150);
/// How long the supervisor may take to end a command before the call returns without it.
constexpr Millis kEndingTimeout(3000);

/// Linux refuses an argument of 128 KiB, so the shell reads a long script from this descriptor.
constexpr std::size_t kMaxScriptArgumentBytes = 64 << 10;
constexpr int kScriptFd = 5;

std::string default_shell() {
  for (const char* path : {"/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash"}) {
    if (access(path, X_OK) == 0) return path;
  }
  return "/bin/sh";
}

void confine_command(Command& command, const ToolScope& scope) {
  if (!can_confine_shell()) throw Error("bash is refused: this kernel has no Landlock to confine it with");
  command.argv.insert(command.argv.end(), {"--write", scope.root});
  for (const Path& path : scope.readable) command.argv.insert(command.argv.end(), {"--read", path});

  command.inherits_environment = false;  // It holds API keys.
  command.environment.insert({{"HOME", scope.root}, {"TMPDIR", scope.root}});
  for (const char* name : {"PATH", "LANG", "LC_ALL", "TZ"}) {
    if (std::string value = environment_variable(name); !value.empty()) command.environment.emplace(name, value);
  }
}

/// Passes on a command's output until the command is over, and has it ended on a timeout or an abort.
class CommandWatch {
 public:
  CommandWatch(const ShellJob& job, int control, int output) : job_(job), control_(control), output_(output) {
    if (job.timeout) deadline_ = SteadyClock::now() + *job.timeout;
  }

  void run() {
    const Wakeup abort;
    const std::stop_callback on_stop(job_.stop, [&] { abort.signal(); });
    while (control_ >= 0 || output_ >= 0) {
      std::array<pollfd, 3> sources{
          {{output_, POLLIN, 0}, {control_, POLLIN, 0}, {running_ ? abort.fd() : -1, POLLIN, 0}}};
      poll(sources.data(), sources.size(), poll_timeout());
      if (sources[0].revents != 0) forward_output();
      if (sources[1].revents != 0) take_exit_code();
      if (sources[2].revents != 0 && running_) cut_short(ShellOutcome::Ending::Aborted);
      report_progress();
      if (SteadyClock::now() < deadline_) continue;
      if (!running_) return forward_backlog();
      cut_short(ShellOutcome::Ending::TimedOut);
    }
  }

  ShellOutcome::Ending ending() const { return ending_; }
  std::optional<int> exit_code() const { return exit_code_; }

 private:
  int poll_timeout() const {
    const auto wake_at = has_news_ && running_ ? std::min(deadline_, next_progress_) : deadline_;
    const auto wait =
        std::chrono::ceil<Millis>(std::min<SteadyClock::duration>(wake_at - SteadyClock::now(), std::chrono::hours(1)));
    return static_cast<int>(std::max(wait, Millis(0)).count());
  }

  std::size_t forward_output() {
    std::array<char, 1 << 16> buffer;
    const std::string_view chunk = read_some(output_, buffer);
    if (chunk.empty()) output_ = -1;
    job_.on_output(chunk);
    has_news_ = has_news_ || (!chunk.empty() && job_.on_progress);
    return chunk.size();
  }

  /// What is in the pipe already is never lost, however slow piso was to read it.
  void forward_backlog() {
    int waiting = 0;
    ioctl(output_, FIONREAD, &waiting);
    while (waiting > 0 && output_ >= 0) waiting -= static_cast<int>(forward_output());
  }

  void take_exit_code() {
    unsigned char code = 0;
    if (read(control_, &code, 1) == 1) exit_code_ = code;
    control_ = -1;
    running_ = false;
    deadline_ = SteadyClock::now() + kDrainPeriod;
  }

  void cut_short(ShellOutcome::Ending why) {
    shutdown(control_, SHUT_WR);
    ending_ = why;
    running_ = false;
    deadline_ = SteadyClock::now() + kEndingTimeout;
  }

  void report_progress() {
    if (!has_news_ || !running_ || SteadyClock::now() < next_progress_) return;
    job_.on_progress();
    has_news_ = false;
    next_progress_ = SteadyClock::now() + kProgressInterval;
  }

  const ShellJob& job_;
  int control_;
  int output_;
  bool running_ = true;
  bool has_news_ = false;
  SteadyClock::time_point deadline_ = SteadyClock::time_point::max();
  SteadyClock::time_point next_progress_ = SteadyClock::now() + kProgressInterval / 4;  // Most commands end sooner.
  ShellOutcome::Ending ending_ = ShellOutcome::Ending::Exited;
  std::optional<int> exit_code_;
};

bool peer_has_closed(const Fd& socket, Millis max_wait) {
  pollfd state{.fd = socket.get()};
  return poll(&state, 1, static_cast<int>(max_wait.count())) > 0;
}

}  // namespace

std::shared_ptr<Shell> make_shell(ShellOptions options) { return std::make_shared<Shell>(std::move(options)); }

bool can_confine_shell() { return supervisor::landlock_is_available(); }

ShellOutcome Shell::run(const ShellJob& job) {
  if (job.stop.stop_requested()) return {.ending = ShellOutcome::Ending::Aborted};
  auto [control, their_control] = open_socket_pair(SOCK_STREAM);
  Pipe output = Pipe::open();
  Redirections descriptors{{STDOUT_FILENO, output.write.get()},
                           {STDERR_FILENO, output.write.get()},
                           {supervisor::kControlFd, their_control.get()},
                           {supervisor::kOutputFd, output.read.get()}};
  const ShellSettings settings = options_.settings ? options_.settings() : ShellSettings();
  std::string script = settings.command_prefix.empty() ? job.command : settings.command_prefix + '\n' + job.command;
  const Fd script_file = script.size() > kMaxScriptArgumentBytes ? file_in_memory(script) : Fd();
  if (script_file) {
    descriptors.emplace(kScriptFd, script_file.get());
    script = fmt::format(R"sh(eval "$(command -p cat <&{0})" {0}<&-)sh", kScriptFd);
  }
  Child child(supervised_command(job, settings.path, std::move(script)), descriptors);
  output.write = {};
  their_control = {};

  CommandWatch watch(job, control.get(), output.read.get());
  try {
    watch.run();
  } catch (...) {
    child.detach();  // Killed, it could not end the command's processes.
    throw;
  }

  ShellOutcome outcome{.ending = watch.ending(), .exit_code = watch.exit_code().value_or(128 + SIGKILL)};
  const bool exited = outcome.ending == ShellOutcome::Ending::Exited;
  if (peer_has_closed(control, exited ? Millis(10) : kEndingTimeout)) {
    child.wait();
    return outcome;
  }
  outcome.left_running = supervisor::descendants_of(child.pid());
  if (exited) send(control.get(), &supervisor::kRelease, 1, MSG_NOSIGNAL);
  child.detach();
  keep_open(std::move(control));
  return outcome;
}

Command Shell::supervised_command(const ShellJob& job, const std::string& shell, std::string script) const {
  if (job.command.find('\0') != std::string::npos) throw Error("the command holds a NUL character");
  std::error_code ignored;
  if (!fs::is_directory(job.scope.cwd, ignored)) throw Error("the working folder {} is gone", job.scope.cwd.native());

  Command command{.argv = {options_.tree.helper("piso-supervise")},
                  .cwd = job.scope.cwd,
                  .environment = options_.environment ? options_.environment() : Environment()};
  if (!job.scope.root.empty()) confine_command(command, job.scope);
  command.unset_variables = job.launcher.unset_variables;
  command.argv.emplace_back("--");
  command.argv.insert(command.argv.end(), job.launcher.argv.begin(), job.launcher.argv.end());
  command.argv.insert(command.argv.end(), {shell.empty() ? default_shell() : shell, "-c", std::move(script)});
  return command;
}

void Shell::keep_open(Fd control) {
  const Lock lock(mutex_);
  std::erase_if(background_, [](const Fd& socket) { return peer_has_closed(socket, Millis(0)); });
  background_.push_back(std::move(control));
}

}  // namespace piso
