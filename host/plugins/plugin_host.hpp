// The plugins of one process, as the command line sees them.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "core/ui.hpp"

namespace piso {

class Runtime;

struct PluginSelection {
  std::vector<Path> named;  ///< With `-e`.
  bool discover = true;
  bool in_process = false;
  bool trace_events = false;
  bool background = false;                   ///< This process was started with kHandoverFlag.
  std::vector<std::string> unknown_flags{};  ///< Without their dashes. One may turn its plugin on.
};

struct FlagSpec {
  std::string name;  ///< Without the dashes.
  std::string description;
  bool takes_value = false;
  std::string plugin;
};

/// The flags that were given. A switch has the value "true".
using FlagValues = std::map<std::string, std::string>;

struct SubcommandSpec {
  std::string name;
  std::string description;
  std::string usage;  ///< What follows the name in its help.
  std::vector<FlagSpec> flags;
  std::string plugin;
};

struct SubcommandCall {
  std::string name;
  std::vector<std::string> arguments;  ///< Those that are no flags.
  FlagValues flags;                    ///< Its own.
  /// Runs the normal frontend, with the arguments as prompts, on a session file that is created if need be.
  std::function<int(const Path& session_file)> start_frontend;
  /// Gives the bytes that show styled lines on standard output.
  std::function<std::string(const StyledLines&)> format_lines;
};

/// Loads the plugins and is the runtime's Extensions for as long as it lives.
class PluginHost {
 public:
  /// Throws an Error if a plugin that was asked for cannot be loaded, or if any fails to initialise.
  /// `on_opened` is called once the plugins' libraries are open, before any of them starts.
  PluginHost(Runtime& runtime, PluginSelection selection, const std::function<void()>& on_opened = {});
  ~PluginHost();

  std::vector<FlagSpec> flags() const;
  std::vector<SubcommandSpec> subcommands() const;
  /// Throws if a plugin refuses a value.
  void set_flags(FlagValues values);

  /// Returns the exit code.
  int run_subcommand(const SubcommandCall& call, const std::stop_token& stop);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace piso
