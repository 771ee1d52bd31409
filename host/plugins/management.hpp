// The subcommands that make, install and inspect plugins. Each prints its result; failures are Errors.
#pragma once

#include <string>

#include "plugins/plugin_host.hpp"

namespace piso {

void scaffold_plugin(Runtime& runtime, const std::string& name);
/// `source` is a path or `git:URL[@REF]`. `local` means the project's `.pi`, not the agent dir.
void install_plugin(Runtime& runtime, const std::string& source, bool local);
void remove_plugin(Runtime& runtime, const std::string& name, bool local);
/// All of them if `name` is empty.
void update_plugins(Runtime& runtime, const std::string& name);
void list_plugins(Runtime& runtime);
void set_plugin_enabled(Runtime& runtime, const std::string& name, bool enabled);
void describe_plugin(Runtime& runtime, const Path& file);

}  // namespace piso
