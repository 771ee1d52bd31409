#pragma once

#include <memory>
#include <mutex>
#include <optional>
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

  Tools all();
  Tools active();
  /// Throws an Error that names an unknown tool.
  void set_active(const std::vector<std::string>& names);

  /// The built-in tool even where a plugin has replaced it; null if there is none.
  ToolPtr builtin(const std::string& name);

  std::shared_ptr<Shell> shell();
  ShellOptions shell_options() const;

 private:
  Tools builtins();
  bool is_active_by_default(const std::string& name) const;

  Runtime& runtime_;
  std::mutex mutex_;
  std::shared_ptr<Shell> shell_;
  Tools builtins_;
  std::optional<std::vector<std::string>> chosen_;
};

}  // namespace piso
