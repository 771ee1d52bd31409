// Project trust: a project's `.pi` folder can run code, so it counts only once the user has agreed.
#pragma once

#include <optional>

#include "config/agent_dir.hpp"

namespace piso {

/// Whether the project has anything that needs trust.
bool has_project_resources(const AgentDir& agent_dir, const Path& cwd);

/// The decision for the nearest folder in trust.json, else that of `defaultProjectTrust`. No value means "ask".
std::optional<bool> saved_trust(const AgentDir& agent_dir, const Path& cwd);
void save_trust(const AgentDir& agent_dir, const Path& folder, bool trusted);

}  // namespace piso
