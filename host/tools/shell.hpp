#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/mutex.hpp"
#include "tools/builtin_tools.hpp"
#include "tools/supervisor/process_tree.hpp"

namespace piso {

struct ShellJob {
  std::string command;
  ToolScope scope;
  std::optional<Millis> timeout;
  std::stop_token stop;
  std::function<void(std::string_view)> on_output;  ///< Raw stdout and stderr, merged.
  std::function<void()> on_progress;                ///< Follows new output, at most ten times a second. May be empty.
  Launcher launcher{};
};

struct ShellOutcome {
  enum class Ending { Exited, TimedOut, Aborted };

  Ending ending = Ending::Exited;
  int exit_code = 0;
  std::vector<supervisor::Process> left_running;
};

/// Runs each command under a piso-supervise that has no other at the time (supervisor/protocol.hpp). Thread-safe.
class Shell {
 public:
  explicit Shell(ShellOptions options) : options_(std::move(options)) {}

  /// Throws an Error if the command cannot be started.
  ShellOutcome run(const ShellJob& job);

  const ShellOptions& options() const { return options_; }

 private:
  struct Supervisor {
    Child process;
    Fd control;
  };

  std::string describe_command(const ShellJob& job, const std::string& shell, std::string script) const;
  Supervisor start_command(const ShellJob& job, const Pipe& output);
  std::optional<Supervisor> take_idle();
  void keep_idle(Supervisor supervisor);
  void keep_open(Fd control);

  ShellOptions options_;
  Mutex mutex_;
  /// One is kept for the next command, because starting it takes half as long as starting bash.
  std::optional<Supervisor> idle_ PISO_GUARDED_BY(mutex_);
  /// Closing one of these sockets ends what its command left running.
  std::vector<Fd> background_ PISO_GUARDED_BY(mutex_);
};

}  // namespace piso
