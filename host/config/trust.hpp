// Project trust: a project's `.pi` folder can run code, so it counts only once the user has agreed.
#pragma once

#include <optional>
#include <string>

#include "config/agent_dir.hpp"

namespace piso {

/// Whether the project has anything that needs trust.
bool has_project_resources(const AgentDir& agent_dir, const Path& cwd);

struct TrustDecision {
  Path folder;
  bool trusts;
};

/// Returns the decision in trust.json for `cwd`, or else for the nearest folder above it that has one.
std::optional<TrustDecision> nearest_trust_decision(const AgentDir& agent_dir, const Path& cwd);
/// The user's `defaultProjectTrust`: `always`, `never` or `ask`.
std::string default_trust(const AgentDir& agent_dir);
/// The nearest decision, else that of `defaultProjectTrust`. No value means "ask".
std::optional<bool> saved_trust(const AgentDir& agent_dir, const Path& cwd);
void save_trust(const AgentDir& agent_dir, const Path& folder, bool trusted);
void forget_trust(const AgentDir& agent_dir, const Path& folder);

}  // namespace piso
