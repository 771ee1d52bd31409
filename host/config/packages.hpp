// pi's packages, which the key `packages` of settings.json names. piso takes their skills and prompt templates.
#pragma once

#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "config/agent_dir.hpp"
#include "config/settings.hpp"

namespace piso {

/// Where pi keeps `source` (`npm:NAME`, `git:URL`, a URL or a path) when the settings in `config_folder` name it.
Path package_folder(const std::string& source, const Path& config_folder);

/// The source that an entry of `packages` names.
std::string package_source(const Json& entry);

/// The files and folders that a package has of a kind: `skills`, `prompts` or `extensions`. Its manifest and `filters`,
/// which is its entry in the settings, choose them.
PathRules package_contents(const Path& folder, const std::string& kind, const Json& filters);

/// Adds what the installed packages have of a kind.
void add_packages(PathRules& rules, const Workspace& workspace, const std::string& kind);

/// The sources of the packages that are installed and hold nothing that piso cannot load.
std::vector<std::string> packages_without_code(const Workspace& workspace);

}  // namespace piso
