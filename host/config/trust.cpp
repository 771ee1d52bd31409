#include "config/trust.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/json.hpp"
#include "config/folders.hpp"
#include "config/json_file.hpp"

namespace piso {

bool has_project_resources(const AgentDir& agent_dir, const Path& cwd) {
  // This is pi's list. The two programs share trust.json, so they must ask about the same projects.
  constexpr std::array kGuarded{"settings.json", "mcp.json", "extensions", "skills",
                                "prompts",       "themes",   "SYSTEM.md",  "APPEND_SYSTEM.md"};
  const Path project = Workspace{agent_dir, cwd}.project_dir();
  const bool has_own_folder = is_folder(project) && real_path(project) != real_path(agent_dir.root);
  const auto is_there = [&](const char* name) { return is_present(project / name); };
  return (has_own_folder && std::ranges::any_of(kGuarded, is_there)) || !project_skill_folders(cwd).empty();
}

std::optional<TrustDecision> nearest_trust_decision(const AgentDir& agent_dir, const Path& cwd) {
  const Json schema = parse_json(R"({"additionalProperties": {"type": ["boolean", "null"]}})");
  const Json decisions = read_config_file(agent_dir / "trust.json", schema, [](const std::string&) {});
  for (const Path& folder : upwards_from(real_path(cwd))) {
    if (const Json& decision = field(decisions, folder.native()); decision.is_boolean()) {
      return TrustDecision{folder, decision.get<bool>()};
    }
  }
  return std::nullopt;
}

std::string default_trust(const AgentDir& agent_dir) {
  // load_settings reports what is wrong with the value; here anything doubtful means "ask".
  const Json settings = read_config_file(agent_dir / "settings.json", Json::object(), [](const std::string&) {});
  const std::string fallback = string_field(settings, "defaultProjectTrust");
  return fallback == "always" || fallback == "never" ? fallback : "ask";
}

std::optional<bool> saved_trust(const AgentDir& agent_dir, const Path& cwd) {
  if (const auto decision = nearest_trust_decision(agent_dir, cwd)) return decision->trusts;
  const std::string fallback = default_trust(agent_dir);
  return fallback == "ask" ? std::nullopt : std::optional(fallback == "always");
}

void save_trust(const AgentDir& agent_dir, const Path& folder, bool trusted) {
  update_json_file(agent_dir / "trust.json", [&](Json& decisions) { decisions[real_path(folder).native()] = trusted; });
}

void forget_trust(const AgentDir& agent_dir, const Path& folder) {
  update_json_file(agent_dir / "trust.json", [&](Json& decisions) { decisions.erase(real_path(folder).native()); });
}

}  // namespace piso
