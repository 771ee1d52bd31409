// The subcommands that make, install and inspect plugins. Each returns what to tell the user; failures are Errors.
#pragma once

#include <stop_token>
#include <string>

#include "runtime/runtime.hpp"

namespace piso {

std::string scaffold_plugin(const Runtime& runtime, const std::string& name);

/// `source` is a path or `git:URL[@REF]`. `local` means the project's `.pi`, not the agent dir.
std::string install_plugin(const Runtime& runtime, const std::string& source, bool local, const std::stop_token& stop);
std::string remove_plugin(const Runtime& runtime, const std::string& name, bool local);
/// Updates every installed plugin if `name` is empty.
std::string update_plugins(const Runtime& runtime, const std::string& name, const std::stop_token& stop);

/// Lists the plugins without loading any.
std::string list_plugins(const Runtime& runtime);
enum class PluginState { Disabled, Enabled, Required };
std::string set_plugin_state(const Runtime& runtime, const std::string& name, PluginState state);
std::string describe_plugin(Runtime& runtime, const Path& file, const std::stop_token& stop);

}  // namespace piso
