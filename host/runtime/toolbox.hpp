#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/tool.hpp"
#include "tools/builtin_tools.hpp"

namespace piso {

class Runtime;

/// The built-in tools and the plugins', and which of them the model gets. Thread-safe.
class Toolbox {
 public:
  explicit Toolbox(Runtime& runtime) : runtime_(runtime) {}

  /// Without those that the command line rules out: no plugin can turn them on.
  Tools all();
  Tools active();
  /// Throws an Error that names an unknown tool.
  void set_active(const std::vector<std::string>& names);

  /// The built-in tool even where a plugin has replaced it; null if there is none.
  ToolPtr builtin(const std::string& name);

  /// Warns of each name on the command line that is no tool, and of slips in the setting `defaultTools`.
  void check_names();

  std::shared_ptr<Shell> shell();
  ShellOptions shell_options() const;

 private:
  Tools builtins();
  Tools known();
  bool is_active_by_default(const std::string& name, bool is_builtin) const;

  Runtime& runtime_;
  std::mutex mutex_;
  std::shared_ptr<Shell> shell_;
  Tools builtins_;
  std::map<std::string, bool> chosen_;  ///< By set_active. A tool that appears later keeps its default.
};

}  // namespace piso
