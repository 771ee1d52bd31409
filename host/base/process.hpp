// Child processes. Arguments go to the program as they are; no shell is involved.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include <sys/types.h>

#include "base/clock.hpp"
#include "base/files.hpp"

namespace piso {

/// Variables to set on top of piso's own environment.
using Environment = std::map<std::string, std::string>;

struct Command {
  std::vector<std::string> argv;  ///< The program is looked up in PATH.
  Path cwd;                       ///< Empty: piso's own.
  Environment environment;
  bool new_session = true;  ///< Leaves the terminal, so its keys and signals do not reach the child.
  bool inherits_environment = true;
  std::vector<std::string> unset_variables{};  ///< These are not inherited.
};

/// The whole environment that the command gets, as NAME=VALUE entries.
std::vector<std::string> environment_of(const Command& command);

/// The child's descriptor numbers and ours behind them. Of 0, 1 and 2, those left out are /dev/null.
using Redirections = std::map<int, int>;

/// A running program, started with default signal handling. Destroying it kills it, with its process group.
class Child {
 public:
  Child(const Command& command, const Redirections& redirections);
  Child(Child&& other) noexcept;
  Child& operator=(Child&&) = delete;
  ~Child();

  pid_t pid() const { return pid_; }
  void kill(int signal) const;

  /// The exit code; 128 + n for death by signal n, as in a shell.
  int wait();
  std::optional<int> wait_for(Millis max_wait);

  /// Lets it run on, past this object and past piso.
  void detach();

 private:
  std::optional<int> reap(int options);

  pid_t pid_ = -1;
  bool leads_group_;
  std::optional<int> exit_code_;
};

struct CaptureOptions {
  std::optional<Millis> timeout;
  std::stop_token stop;
  std::size_t max_bytes = 16 << 20;  ///< Of each stream; the rest is dropped.
  std::string_view input{};
};

struct Captured {
  int exit_code = 0;
  std::string out;
  std::string err;
  bool killed = false;  ///< By the timeout or the stop token.
};

/// Runs a program to its end. Throws only if it cannot be started.
Captured run_process(const Command& command, const CaptureOptions& options = {});

}  // namespace piso
