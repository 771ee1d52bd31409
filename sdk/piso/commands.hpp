// What the user can type: slash commands, shortcuts, flags and subcommands.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "piso/detail/connection.hpp"
#include "piso/ui.hpp"

namespace piso::sdk {

struct CommandRun {
  std::string arguments;  ///< What follows `/name`.
  std::stop_token stop;
};

struct Flag {
  std::string name;  ///< Without the dashes.
  std::string description;
  bool takes_value = false;

  operator Json() const { return {{"name", name}, {"description", description}, {"takesValue", takes_value}}; }
};

/// One run of `piso NAME ...`.
class SubcommandRun : detail::Api {
 public:
  SubcommandRun(detail::Connection& connection, const detail::Invocation& invocation)
      : Api(connection),
        arguments(invocation.input["arguments"].strings()),
        flags(invocation.input["flags"]),
        stop(invocation.stop) {}

  /// One of the subcommand's own flags. A switch that was given has the value "true".
  std::optional<std::string> flag(std::string_view name) const { return flags[name].optional_string(); }
  /// Every value of a flag that may be given several times, in order.
  std::vector<std::string> flag_values(std::string_view name) const {
    const Json repeated = flags[std::string(name) + "[]"];
    if (repeated.is_array()) return repeated.strings();
    return flags.contains(name) ? std::vector{flags[name].string()} : std::vector<std::string>();
  }

  // The text is written as it is: add the line break.
  void print(std::string_view text) const { call("print", {{"text", text}}); }
  void print_error(std::string_view text) const { call("print", {{"text", text}, {"stream", "stderr"}}); }
  /// Writes a line break after each line and never wraps. Styles show only on a terminal where NO_COLOR is unset.
  template <typename = void>  // As a template it ranks second, so `print({})` is not ambiguous.
  void print(const Lines& lines) const {
    call("print", {{"text", plain_text(lines) + (lines.empty() ? "" : "\n")}, {"lines", lines}});
  }

  /// Blocks. Runs the normal frontend, with the arguments as prompts, on a session file that is created if need be.
  int start_frontend(std::string_view session_file) const {
    return static_cast<int>(call("start_frontend", {{"sessionFile", session_file}}).integer());
  }

  std::vector<std::string> arguments;  ///< Those that are no flags.
  Json flags;
  std::stop_token stop;  ///< Requested by Ctrl+C or a signal.
};

struct Subcommand {
  std::string name;
  std::string description;
  std::string usage{};  ///< What follows the name in its help.
  std::vector<Flag> flags{};
  std::function<int(const SubcommandRun&)> run;  ///< Returns the exit code. An exception is printed and gives 1.
};

class Commands : public detail::Api {
 public:
  using Api::Api;

  struct Suggestion {
    std::string value;
    std::string description{};

    operator Json() const { return {{"value", value}, {"description", description}}; }
  };
  /// Gets what has been typed so far. The chosen value takes its place.
  using Completer = std::function<std::vector<Suggestion>(const std::string& prefix)>;

  /// Adds the slash command `/name arguments`.
  void add(std::string_view name, std::string_view description, std::function<void(const CommandRun&)> run) const {
    call_with("register_command", {{"name", name}, {"description", description}}, handler_for(std::move(run)));
  }
  /// With a menu of completions for its arguments.
  void add(std::string_view name, std::string_view description, std::function<void(const CommandRun&)> run,
           Completer complete) const {
    const std::string completer = connection().add(handler_for_completer(std::move(complete)));
    call_with("register_command", {{"name", name}, {"description", description}, {"complete", completer}},
              handler_for(std::move(run)));
  }
  void remove(std::string_view name) const { call("unregister_command", {{"name", name}}); }
  /// Completes any word in the editor that starts with `trigger`, such as `#`.
  void add_completer(std::string_view trigger, Completer complete) const {
    call_with("register_completer", {{"trigger", trigger}}, handler_for_completer(std::move(complete)));
  }
  /// `{name, description, source, path}` for each slash command of plugins, prompt templates and skills.
  std::vector<Json> all() const { return call("get_commands").items(); }

  /// Runs `run` when the key is pressed. `key` is a name such as `ctrl+g`.
  void add_shortcut(std::string_view key, std::string_view description,
                    std::function<void(const CommandRun&)> run) const {
    call_with("register_shortcut", {{"key", key}, {"description", description}}, handler_for(std::move(run)));
  }

  void add_flag(const Flag& flag) const { call("register_flag", flag); }
  /// `check` gets the value if the flag is given. By throwing, it refuses the command line.
  void add_flag(const Flag& flag, std::function<void(const std::string&)> check) const {
    call_with("register_flag", flag, [check = std::move(check)](const detail::Invocation& invocation) {
      check(invocation.input["value"].string());
      return Json();
    });
  }
  /// Known once every plugin has loaded, so read it in a handler. A switch that was given has the value "true".
  /// Of piso's own flags, `model` can be read.
  std::optional<std::string> flag(std::string_view name) const {
    return call("get_flag", {{"name", name}}).optional_string();
  }

  void add_subcommand(const Subcommand& command) const {
    call_with("register_subcommand",
              {{"name", command.name},
               {"description", command.description},
               {"usage", command.usage},
               {"flags", command.flags}},
              [&connection = connection(), run = command.run](const detail::Invocation& invocation) {
                return Json(run({connection, invocation}));
              });
  }

 private:
  static detail::Handler handler_for_completer(Completer complete) {
    return [complete = std::move(complete)](const detail::Invocation& invocation) {
      return Json(complete(invocation.input["prefix"].string()));
    };
  }

  static detail::Handler handler_for(std::function<void(const CommandRun&)> run) {
    return [run = std::move(run)](const detail::Invocation& invocation) {
      run({invocation.input["arguments"].string(), invocation.stop});
      return Json();
    };
  }
};

}  // namespace piso::sdk
