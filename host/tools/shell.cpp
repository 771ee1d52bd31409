// Shell::run hands the command and a pipe for its output to a supervisor. CommandWatch passes the output on until the
// exit code comes on the control socket, and shuts the socket on a timeout or an abort. If no process is left after
// that, the supervisor is kept for the next command. Otherwise the Shell keeps only the socket open, and the processes
// live until it closes.
#include "tools/shell.hpp"

#include <algorithm>
#include <array>
#include <csignal>

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/descriptor_passing.hpp"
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

/// Linux refuses an argument of 128 KiB, so the shell reads a longer script from a descriptor.
constexpr std::size_t kMaxScriptArgumentBytes = 64 << 10;

std::string default_shell() {
  for (const char* path : {"/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash"}) {
    if (access(path, X_OK) == 0) return path;
  }
  return "/bin/sh";
}

void limit_environment(Command& command, const ToolScope& scope) {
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

/// Whether the supervisor says that none of the command's processes is left. It waits for those that are just ending.
bool becomes_ready(const Fd& control) {
  pollfd state{.fd = control.get(), .events = POLLIN};
  char word = 0;
  return poll(&state, 1, 10) > 0 && read(control.get(), &word, 1) == 1 && word == supervisor::kReady;
}

bool peer_has_closed(const Fd& socket, Millis max_wait) {
  pollfd state{.fd = socket.get()};
  return poll(&state, 1, static_cast<int>(max_wait.count())) > 0;
}

}  // namespace

std::shared_ptr<Shell> make_shell(ShellOptions options) { return std::make_shared<Shell>(std::move(options)); }

bool can_confine_shell() { return supervisor::landlock_is_available(); }

ShellOutcome Shell::run(const ShellJob& job) {
  if (job.stop.stop_requested()) return {.ending = ShellOutcome::Ending::Aborted};
  Pipe output = Pipe::open();
  auto [process, control] = start_command(job, output);
  output.write = {};

  CommandWatch watch(job, control.get(), output.read.get());
  try {
    watch.run();
  } catch (...) {
    process.detach();  // Killed, it could not end the command's processes.
    throw;
  }

  ShellOutcome outcome{.ending = watch.ending(), .exit_code = watch.exit_code().value_or(128 + SIGKILL)};
  const bool exited = outcome.ending == ShellOutcome::Ending::Exited;
  if (exited && becomes_ready(control)) {
    keep_idle({std::move(process), std::move(control)});
  } else if (peer_has_closed(control, exited ? Millis(0) : kEndingTimeout)) {
    process.wait();
  } else {
    outcome.left_running = supervisor::descendants_of(process.pid());
    std::erase_if(outcome.left_running, [](const supervisor::Process& left) { return left.is_exiting; });
    if (exited) DescriptorMessage::send(control.get(), supervisor::kRelease, {});
    process.detach();
    keep_open(std::move(control));
  }
  return outcome;
}

Shell::Supervisor Shell::start_command(const ShellJob& job, const Pipe& output) {
  const ShellSettings settings = options_.settings ? options_.settings() : ShellSettings();
  std::string script = settings.command_prefix.empty() ? job.command : settings.command_prefix + '\n' + job.command;
  const Fd script_file = script.size() > kMaxScriptArgumentBytes ? file_in_memory(script) : Fd();
  if (script_file) script = fmt::format(R"sh(eval "$(command -p cat <&{0})" {0}<&-)sh", supervisor::kScriptFd);
  const Fd description = file_in_memory(describe_command(job, settings.path, std::move(script)));
  std::vector<int> attachments{description.get(), output.write.get(), output.read.get()};
  if (script_file) attachments.push_back(script_file.get());
  const auto send_to = [&](const Fd& control) {
    return DescriptorMessage::send(control.get(), supervisor::kStart, attachments);
  };

  // Somebody may have killed the idle one.
  if (std::optional<Supervisor> idle = take_idle(); idle && send_to(idle->control)) return *std::move(idle);
  auto [control, their_control] = open_socket_pair(SOCK_SEQPACKET);
  const Command program{.argv = {options_.tree.helper("piso-supervise")}, .cwd = "/", .inherits_environment = false};
  Child process(program, {{supervisor::kControlFd, their_control.get()}});
  if (!send_to(control)) throw_errno("cannot hand the command to piso-supervise");
  return {std::move(process), std::move(control)};
}

std::string Shell::describe_command(const ShellJob& job, const std::string& shell, std::string script) const {
  using supervisor::Field;
  std::error_code ignored;
  if (!fs::is_directory(job.scope.cwd, ignored)) throw Error("the working folder {} is gone", job.scope.cwd.native());
  if (job.command.find('\0') != std::string::npos) throw Error("the command holds a NUL character");

  std::string description;
  const auto add = [&](Field field, const std::string& text) {
    description += static_cast<char>(field);
    description.append(text, 0, text.find('\0')) += '\0';  // A NUL within it must not begin another field.
  };
  Command command{.argv = job.launcher.argv,
                  .environment = options_.environment ? options_.environment() : Environment(),
                  .unset_variables = job.launcher.unset_variables};
  command.argv.insert(command.argv.end(), {shell.empty() ? default_shell() : shell, "-c", std::move(script)});
  if (!job.scope.root.empty()) {
    if (!can_confine_shell()) throw Error("bash is refused: this kernel has no Landlock to confine it with");
    limit_environment(command, job.scope);
    add(Field::Writable, job.scope.root);
    for (const Path& path : job.scope.readable) add(Field::Readable, path);
  }
  add(Field::Folder, fs::absolute(job.scope.cwd));
  for (const std::string& argument : command.argv) add(Field::Argument, argument);
  for (const std::string& variable : environment_of(command)) add(Field::Variable, variable);
  return description;
}

std::optional<Shell::Supervisor> Shell::take_idle() {
  const Lock lock(mutex_);
  std::optional<Supervisor> taken = std::move(idle_);
  idle_.reset();
  return taken;
}

void Shell::keep_idle(Supervisor supervisor) {
  const Lock lock(mutex_);
  if (!idle_) idle_.emplace(std::move(supervisor));
}

void Shell::keep_open(Fd control) {
  const Lock lock(mutex_);
  std::erase_if(background_, [](const Fd& socket) { return peer_has_closed(socket, Millis(0)); });
  background_.push_back(std::move(control));
}

}  // namespace piso
