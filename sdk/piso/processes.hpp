#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "piso/detail/connection.hpp"

namespace piso::sdk {

struct ExecOptions {
  std::string cwd{};                    ///< Empty: the session's.
  Json environment{};                   ///< An object of variables.
  std::chrono::milliseconds timeout{};  ///< 0: no limit.
  bool interactive = false;             ///< Give it the terminal, as for `$EDITOR`.
};

struct ExecResult {
  int code = 0;
  std::string out;
  std::string err;
  bool killed = false;  ///< By the timeout, or because the handler was cancelled.
};

/// One of the plugin's subcommands, run by another piso process with this one's agent dir, plugins, flags, trust, model
/// and credentials. Either process may end without harm to the other.
struct BackgroundJob {
  std::vector<std::string> arguments;  ///< The subcommand's name first.
  std::function<void(const Json&)> on_progress{};
  std::function<void(int exit_code)> on_exit{};  ///< 128 + n for death by signal n.
};

class Processes : public detail::Api {
 public:
  using Api::Api;

  /// Blocks. No shell is involved. Throws only if the program cannot be started.
  ExecResult exec(const std::vector<std::string>& argv, const ExecOptions& options = {}) const {
    const Json result = call("exec", {{"argv", argv},
                                      {"cwd", options.cwd},
                                      {"env", options.environment},
                                      {"timeoutMs", options.timeout.count()},
                                      {"interactive", options.interactive}});
    return {static_cast<int>(result["code"].integer()), result["stdout"].string(), result["stderr"].string(),
            result["killed"].boolean()};
  }

  /// A program that runs beside the plugin, with pipes for text. It is killed when the plugin is closed. A handle:
  /// copies stand for the same program.
  class Child : detail::Api {
   public:
    struct Output {
      std::string out;
      std::string err;
      std::optional<int> exit_code;  ///< Set once it has ended and all its output has been read.
    };

    Child(detail::Connection& connection, std::int64_t id) : Api(connection), id_(id) {}

    /// Blocks until the program has taken the text. Throws if it has closed its input.
    void write(std::string_view text) const { call("write_process", {{"id", id_}, {"text", text}}); }
    void close_input() const { call("write_process", {{"id", id_}, {"close", true}}); }
    /// Blocks until there is output or the program has ended. All is empty if the handler was cancelled or the
    /// timeout came first; 0 is no limit.
    Output read(std::chrono::milliseconds timeout = {}) const {
      const Json output = call("read_process", {{"id", id_}, {"timeoutMs", timeout.count()}});
      const Json code = output["exitCode"];
      return {output["stdout"].string(), output["stderr"].string(),
              code.is_null() ? std::nullopt : std::optional(static_cast<int>(code.integer()))};
    }
    /// Blocks. Ends the program with all that it has started, unless it has ended, and frees the handle.
    void close() const { call("close_process", {{"id", id_}}); }

   private:
    std::int64_t id_;
  };

  /// No shell is involved. Of the options, `cwd` and `environment` count.
  Child spawn(const std::vector<std::string>& argv, const ExecOptions& options = {}) const {
    const Json id = call("spawn_process", {{"argv", argv}, {"cwd", options.cwd}, {"env", options.environment}});
    return {connection(), id.integer()};
  }

  /// Returns the job's id.
  std::int64_t start_background(const BackgroundJob& job) const {
    const auto hear = [job](const detail::Invocation& news) {
      const Json code = news.input["exitCode"];
      if (code.is_null() && job.on_progress) job.on_progress(news.input["progress"]);
      if (!code.is_null() && job.on_exit) job.on_exit(static_cast<int>(code.integer()));
      return Json();
    };
    return call_with("start_background", {{"arguments", job.arguments}}, hear).integer();
  }

  /// Blocks until the job has ended and `on_exit` has run, and gives its exit code; no value if the wait was cancelled.
  std::optional<int> wait(std::int64_t job) const {
    const Json code = call("wait_background", {{"id", job}});
    return code.is_null() ? std::nullopt : std::optional(static_cast<int>(code.integer()));
  }

  /// In a background job: tells whoever started it, if they still listen. Elsewhere it does nothing.
  void report_progress(const Json& progress) const { call("report_progress", {{"progress", progress}}); }
};

}  // namespace piso::sdk
