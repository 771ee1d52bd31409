#pragma once

#include <string>
#include <vector>

#include "config/resources.hpp"
#include "core/tool.hpp"
#include "runtime/options.hpp"

namespace piso {

/// Has no date, nor anything else that changes by itself: providers bill by the prefix that requests share.
std::string build_system_prompt(const Options& options, const Resources& resources, const Tools& tools,
                                const std::vector<std::string>& plugin_sections, const Path& cwd);

}  // namespace piso
