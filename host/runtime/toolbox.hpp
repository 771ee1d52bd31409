#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/tool.hpp"
#include "runtime/lifetimes.hpp"
#include "tools/builtin_tools.hpp"

namespace piso {

/// The built-in tools and the plugins', and which of them the model gets. It lives as long as the process, because so
/// do the commands that its shell has left running, and it reads the settings anew at each use. Thread-safe.
class Toolbox {
 public:
  /// `environment` is called for each command of the shell.
  Toolbox(ProcessState& process, const CurrentConfiguration& configuration, std::function<Environment()> environment);

  /// Leaves out the tools that the command line rules out, so that no plugin can turn them on.
  Tools all();
  /// Returns the tools that the model gets.
  Tools active();
  /// The choice outlasts sessions and reloads, so that neither gives the model a tool back. Returns the names that no
  /// tool has.
  std::vector<std::string> set_active(const std::vector<std::string>& names);

  /// Returns the built-in tool even if a plugin has replaced it, or null if there is none.
  ToolPtr builtin(const std::string& name);

  /// Warns of each name on the command line that is no tool, and of misspelt ones in the setting `defaultTools`.
  void check_names();

  /// Makes the built-in tools for another scope or shell. They pass the plugins' gate, as those of the session do.
  Tools make_builtins(const ToolScope& scope, const std::shared_ptr<Shell>& shell) const;

  std::shared_ptr<Shell> shell() const { return shell_; }
  ShellOptions shell_options() const { return shell_options_; }

 private:
  Tools known() const;

  ProcessState& process_;
  const CurrentConfiguration& configuration_;
  const ShellOptions shell_options_;
  const std::shared_ptr<Shell> shell_;
  const Tools builtins_;
  Guarded<std::map<std::string, bool>> chosen_;  ///< By set_active. A tool that appears later keeps its default.
};

}  // namespace piso
