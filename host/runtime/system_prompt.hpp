#pragma once

#include <string>
#include <vector>

#include "base/install_tree.hpp"
#include "config/resources.hpp"
#include "core/tool.hpp"
#include "runtime/options.hpp"

namespace piso {

/// Adds the skill that tells how to write a plugin, unless the user has one of that name. The default system prompt
/// gives it one line.
void add_plugin_guide(Resources& resources, const InstallTree& tree);

/// The prompt holds nothing that changes by itself, such as a date: providers bill by the prefix that requests share.
std::string build_system_prompt(const Options& options, const Resources& resources, const Tools& tools,
                                const std::vector<std::string>& plugin_sections, const Path& cwd);

}  // namespace piso
