#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/install_tree.hpp"
#include "base/process.hpp"
#include "core/launcher.hpp"
#include "core/tool.hpp"

namespace piso {

class Shell;

struct ShellSettings {
  std::string path;  ///< Empty: bash, else sh.
  std::string command_prefix;
};

/// Both functions are called for each command, since a shell outlives reloads and sessions. Either may be empty.
struct ShellOptions {
  InstallTree tree;
  std::function<ShellSettings()> settings;
  std::function<Environment()> environment;
};

/// The shell owns the processes of its commands: what they leave in the background ends with it, or with piso.
std::shared_ptr<Shell> make_shell(ShellOptions options);

struct ToolScope {
  Path cwd;
  /// If set, the tools reach nothing outside this folder by any path or link, and all but bash no `.git` inside it.
  Path root;
  /// Also readable by a confined bash.
  std::vector<Path> readable;
};

/// read, bash, edit, write, grep, find and ls, in that order.
Tools make_builtin_tools(const ToolScope& scope, const std::shared_ptr<Shell>& shell);

/// Whether the kernel can confine bash to a root. Where it cannot, a confined bash refuses to run.
bool can_confine_shell();

/// Runs a command that the user typed. `on_output` gets each new piece of cleaned output.
BashExecution run_user_command(Shell& shell, const std::string& command, const Path& cwd,
                               const std::function<void(std::string_view)>& on_output, const std::stop_token& stop);

}  // namespace piso
