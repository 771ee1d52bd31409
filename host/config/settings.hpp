#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "base/warn.hpp"
#include "config/agent_dir.hpp"
#include "core/model_info.hpp"

namespace piso {

enum class QueueMode { OneAtATime, All };

std::string_view name_of(QueueMode mode);
QueueMode parse_queue_mode(std::string_view name);

struct CompactionSettings {
  bool enabled = true;
  std::int64_t reserve_tokens = 16'384;
  std::int64_t keep_recent_tokens = 20'000;

  bool operator==(const CompactionSettings&) const = default;
};

struct RetrySettings {
  bool enabled = true;
  int max_retries = 3;
  Millis base_delay{2000};
  Millis max_delay{60'000};

  bool operator==(const RetrySettings&) const = default;
};

/// One of pi's resource lists: `path` adds, `!glob` leaves out, `+path` adds whatever the globs say, `-path` leaves
/// out.
struct PathRules {
  std::vector<Path> added;
  std::vector<std::string> excluded_globs;
  std::vector<Path> forced;
  std::vector<Path> removed;

  bool allows(const Path& file) const;
  bool operator==(const PathRules&) const = default;
};

/// settings.json, with a trusted project's file over the user's. Paths are absolute.
struct Settings {
  std::string default_provider;
  std::string default_model;
  ThinkingLevel default_thinking_level = ThinkingLevel::Medium;
  std::map<std::string, ThinkingLevel> model_thinking_levels;  ///< By `provider/id`.
  std::map<ThinkingLevel, std::int64_t> thinking_budgets;
  std::vector<std::string> enabled_models;
  bool block_images = false;  ///< No image may go to a model.

  QueueMode steering_mode = QueueMode::OneAtATime;
  QueueMode follow_up_mode = QueueMode::OneAtATime;
  std::optional<std::vector<std::string>> default_tools;  ///< Names, or `+name` and `-name`.
  RetrySettings retry;
  CompactionSettings compaction;
  std::map<std::string, CompactionSettings> model_compaction;  ///< By `provider/id`.

  std::string shell_path;
  std::string shell_command_prefix;
  Path session_dir;
  Millis http_idle_timeout{300'000};  ///< 0 is no limit.
  std::string http_proxy;

  std::string theme;
  std::string external_editor;
  std::string double_escape_action = "tree";
  bool hide_thinking_block = false;
  bool quiet_startup = false;
  int completion_rows = 5;
  bool completes_skills = true;  ///< Whether typing `/` offers the skills.
  std::string tree_filter = "default";
  bool skips_branch_summary = false;

  PathRules skills;
  PathRules prompts;
  std::vector<std::string> pi_extensions;  ///< What `extensions` and `packages` name. piso runs none of its code.
  std::vector<std::string> ignored_keys;   ///< The settings of pi's that are set, and have no effect in piso.

  std::vector<Path> plugins;
  std::vector<std::string> disabled_plugins;
  std::vector<std::string> enabled_plugins;  ///< Of those that are off by default.
  std::vector<std::string> required_plugins;
  std::vector<std::string> in_process_plugins;
  Millis plugin_timeout{30'000};  ///< How long an event handler may run before it counts as stuck.

  /// `compaction` with that model's overrides.
  CompactionSettings compaction_for(const ModelInfo& model) const;
  ThinkingLevel thinking_level_for(const ModelInfo& model) const;

  bool operator==(const Settings&) const = default;
};

/// Throws an Error with file and key rather than run on a guess, which could widen what the agent may do.
Settings load_settings(const Workspace& workspace, const Warn& warn);

/// Sets one key of the user's file, such as `compaction.enabled`. Only the first dot stands for nesting, since a
/// model's name may have more. A null removes the key.
void save_setting(const AgentDir& agent_dir, std::string_view dotted_key, const Json& value);

}  // namespace piso
