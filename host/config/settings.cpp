// The embedded defaults, the user's file and a trusted project's file are merged in that order, and then read into
// Settings. A later file's value replaces an earlier one's, except for the lists in add_lists(), which add up.
#include "config/settings.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fnmatch.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/json_schema.hpp"
#include "base/text.hpp"
#include "config/embedded.hpp"
#include "config/json_file.hpp"

namespace piso {
namespace {

void add_rules(PathRules& rules, const Json& entries, const Path& folder) {
  for (const std::string& entry : strings_of(entries)) {
    if (entry.starts_with('!')) {
      rules.excluded_globs.push_back(entry.substr(1));
    } else if (entry.starts_with('-')) {
      rules.removed.push_back(resolve_path(entry.substr(1), folder));
    } else if (entry.starts_with('+')) {
      const Path path = resolve_path(entry.substr(1), folder);
      rules.added.push_back(path);
      rules.forced.push_back(path);
    } else {
      rules.added.push_back(resolve_path(entry, folder));
    }
  }
}

void add_default_tools(std::optional<std::vector<std::string>>& tools, const Json& entries) {
  if (entries.is_null()) return;
  const auto names = strings_of(entries);
  const auto is_change = [](const std::string& name) { return name.starts_with('+') || name.starts_with('-'); };
  if (!tools || names.empty() || !std::ranges::all_of(names, is_change)) {
    tools = names;
  } else if (tools->empty()) {
    // Changes alone would start from the default tools again, where the user has chosen none.
    for (const std::string& name : names) {
      std::erase(*tools, name.substr(1));
      if (name.starts_with('+')) tools->push_back(name.substr(1));
    }
  } else {
    tools->insert(tools->end(), names.begin(), names.end());
  }
}

/// The forms that earlier versions of pi wrote, and that it still reads.
void upgrade_old_forms(Json& file) {
  if (file.contains("queueMode") && !file.contains("steeringMode")) {
    file.emplace("steeringMode", Json(field(file, "queueMode")));
  }
  if (field(file, "skills").is_object()) file["skills"] = strings_of(field(field(file, "skills"), "customDirectories"));
}

/// The keys whose values add up over the files, each with paths from its own folder.
void add_lists(Settings& settings, const Json& file, const Path& folder) {
  add_default_tools(settings.default_tools, field(file, "defaultTools"));
  add_rules(settings.skills, field(file, "skills"), folder);
  add_rules(settings.prompts, field(file, "prompts"), folder);
  for (const auto& path : strings_of(field(file, "plugins"))) settings.plugins.push_back(resolve_path(path, folder));
  for (const auto& name : strings_of(field(file, "disabledPlugins"))) settings.disabled_plugins.push_back(name);
  for (const auto& name : strings_of(field(file, "enabledPlugins"))) settings.enabled_plugins.push_back(name);
  for (const auto& name : strings_of(field(file, "requiredPlugins"))) settings.required_plugins.push_back(name);
  for (const auto& name : strings_of(field(file, "inProcessPlugins"))) settings.in_process_plugins.push_back(name);
  for (const char* key : {"extensions", "packages"}) {
    for (const Json& entry : field(file, key)) {
      const std::string name = entry.is_string() ? entry.get<std::string>() : string_field(entry, "source");
      const bool leaves_out = name.starts_with('-') || name.starts_with('!');
      if (!name.empty() && !leaves_out && !contains(name, "builtin:")) settings.pi_extensions.push_back(name);
    }
  }
}

CompactionSettings read_compaction(const Json& json, const CompactionSettings& base) {
  return {.enabled = bool_field(json, "enabled", base.enabled),
          .reserve_tokens = integer_field(json, "reserveTokens", base.reserve_tokens),
          .keep_recent_tokens = integer_field(json, "keepRecentTokens", base.keep_recent_tokens)};
}

void read_agent_settings(Settings& settings, const Json& json) {
  settings.default_provider = string_field(json, "defaultProvider");
  settings.default_model = string_field(json, "defaultModel");
  settings.default_thinking_level = parse_thinking_level(string_field(json, "defaultThinkingLevel"));
  for (const auto& [model, level] : field(json, "modelThinkingLevels").items()) {
    settings.model_thinking_levels[model] = parse_thinking_level(level.get<std::string>());
  }
  for (const auto& [name, budget] : field(json, "thinkingBudgets").items()) {
    if (const auto level = find_thinking_level(name)) {
      settings.thinking_budgets[*level] = integer_field(field(json, "thinkingBudgets"), name);
    }
  }
  settings.enabled_models = strings_of(field(json, "enabledModels"));
  settings.block_images = bool_field(field(json, "images"), "blockImages");
  settings.steering_mode = parse_queue_mode(string_field(json, "steeringMode"));
  settings.follow_up_mode = parse_queue_mode(string_field(json, "followUpMode"));

  const Json& retry = field(json, "retry");
  settings.retry = {.enabled = bool_field(retry, "enabled"),
                    .max_retries = static_cast<int>(integer_field(retry, "maxRetries")),
                    .base_delay = Millis(integer_field(retry, "baseDelayMs")),
                    .max_delay = Millis(integer_field(retry, "maxAgentDelayMs"))};
  const Json& compaction = field(json, "compaction");
  settings.compaction = read_compaction(compaction, {});
  for (const auto& [model, changes] : field(compaction, "modelOverrides").items()) {
    settings.model_compaction[model] = read_compaction(changes, settings.compaction);
  }
}

void read_system_settings(Settings& settings, const Json& json, const Path& cwd) {
  settings.shell_path = string_field(json, "shellPath");
  if (contains(settings.shell_path, "/")) settings.shell_path = resolve_path(settings.shell_path, cwd);
  settings.shell_command_prefix = string_field(json, "shellCommandPrefix");
  if (const auto dir = string_field(json, "sessionDir"); !dir.empty()) settings.session_dir = resolve_path(dir, cwd);
  settings.http_idle_timeout = Millis(integer_field(json, "httpIdleTimeoutMs"));  // "disabled" reads as 0.
  settings.http_proxy = string_field(json, "httpProxy");
  settings.plugin_timeout = Millis(integer_field(json, "pluginTimeoutMs"));

  settings.theme = string_field(json, "theme");
  settings.external_editor = string_field(json, "externalEditor");
  settings.double_escape_action = string_field(json, "doubleEscapeAction");
  settings.hide_thinking_block = bool_field(json, "hideThinkingBlock");
  settings.quiet_startup = bool_field(json, "quietStartup", true);  // pi's value "header" reads as true.
  settings.completion_rows = static_cast<int>(integer_field(json, "autocompleteMaxVisible"));
  settings.completes_skills = bool_field(json, "enableSkillCommands");
  settings.tree_filter = string_field(json, "treeFilterMode");
  settings.skips_branch_summary = bool_field(field(json, "branchSummary"), "skipPrompt");
}

/// Adds the keys of `value` that have an empty schema, unless they are pi's own bookkeeping.
void add_ignored_keys(std::vector<std::string>& keys, const Json& schema, const Json& value,
                      const std::string& prefix) {
  constexpr std::array<std::string_view, 6> kBookkeeping{
      "$schema", "deviceId", "extensionChangelogVersions", "lastChangelogVersion", "radiusIntroShown", "trackingId"};
  for (const auto& [key, own_schema] : field(schema, "properties").items()) {
    if (!value.contains(key) || std::ranges::count(kBookkeeping, key) > 0) continue;
    if (own_schema.empty()) keys.push_back(prefix + key);
    add_ignored_keys(keys, own_schema, value[key], prefix + key + '.');
  }
}

}  // namespace

std::string_view name_of(QueueMode mode) { return mode == QueueMode::All ? "all" : "one-at-a-time"; }

QueueMode parse_queue_mode(std::string_view name) {
  for (const QueueMode mode : {QueueMode::OneAtATime, QueueMode::All}) {
    if (name == name_of(mode)) return mode;
  }
  throw Error("\"{}\" is not a queue mode; use one-at-a-time or all", name);
}

bool PathRules::allows(const Path& file) const {
  // A skill is known by its folder as well as by its file.
  const Path alias = file.filename() == "SKILL.md" ? file.parent_path() : file;
  const auto names_it = [&](const Path& path) { return path == file || path == alias; };
  const auto matches_it = [&](const std::string& glob) {
    const std::string anywhere = glob.starts_with('/') ? glob : "*/" + glob;
    return fnmatch(anywhere.c_str(), file.c_str(), 0) == 0 || fnmatch(anywhere.c_str(), alias.c_str(), 0) == 0;
  };
  if (std::ranges::any_of(removed, names_it)) return false;
  return std::ranges::any_of(forced, names_it) || std::ranges::none_of(excluded_globs, matches_it);
}

CompactionSettings Settings::compaction_for(const ModelInfo& model) const {
  const auto found = model_compaction.find(model.reference());
  if (found == model_compaction.end()) return compaction;
  return {compaction.enabled, found->second.reserve_tokens, found->second.keep_recent_tokens};
}

ThinkingLevel Settings::thinking_level_for(const ModelInfo& model) const {
  const auto found = model_thinking_levels.find(model.reference());
  return found != model_thinking_levels.end() ? found->second : default_thinking_level;
}

Settings load_settings(const Workspace& workspace, const Warn& warn) {
  const Json schema = parse_json(embedded_file("settings.schema.json"));
  Json merged = parse_json(embedded_file("settings.json"));
  Settings settings;
  std::vector<Path> folders = workspace.config_folders();
  std::ranges::reverse(folders);
  for (const Path& folder : folders) {
    const Path path = folder / "settings.json";
    Json file = read_config_file(path, schema, warn);
    if (folder != workspace.agent_dir.root && file.erase("httpProxy") > 0) {
      warn(fmt::format("{}: httpProxy is ignored; only the user's own settings may set it", path.native()));
    }
    for (const SchemaFault& fault : check_schema(schema["$defs"]["preferences"], file)) {
      warn(fmt::format("{}: {}, so it is ignored", path.native(), fault.describe()));
      file.erase(fault.path.substr(0, fault.path.find('.')));
    }
    upgrade_old_forms(file);
    add_lists(settings, file, folder);
    merged.update(file, true);
  }
  add_ignored_keys(settings.ignored_keys, schema, merged, "");
  read_agent_settings(settings, merged);
  read_system_settings(settings, merged, workspace.cwd);
  return settings;
}

void save_setting(const AgentDir& agent_dir, std::string_view dotted_key, const Json& value) {
  const Path path = agent_dir / "settings.json";
  update_json_file(path, [&](Json& file) {
    const std::size_t dot = dotted_key.find('.');
    const bool is_nested = dot != std::string_view::npos;
    Json& parent = is_nested ? file[std::string(dotted_key.substr(0, dot))] : file;
    const std::string key(is_nested ? dotted_key.substr(dot + 1) : dotted_key);
    if (!parent.is_object() && !parent.is_null()) {
      throw Error("{}: cannot set {}, as the key above it is not an object", path.native(), dotted_key);
    }
    parent[key] = value;
    if (value.is_null()) parent.erase(key);
  });
}

}  // namespace piso
