#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include <piso/host.hpp>

#include "support/files.hpp"

namespace sleeptime {

using piso::sdk::Host;

inline constexpr const char* kDefaultAgent = "agent-default";

/// Whose memory it is, and where its files are.
class Agent {
 public:
  /// Throws unless `id` is made of letters, digits, - and _.
  Agent(const Path& agent_dir, std::string id);
  /// The one that `--agent` names, or the default.
  static Agent of_flag(const Host& host);

  const std::string& id() const { return id_; }
  Path agent_dir() const { return folder_.parent_path().parent_path().parent_path(); }
  Path operator/(std::string_view name) const { return folder_ / name; }
  Path memory() const { return folder_ / "memory"; }
  Path worktrees() const { return folder_ / "memory-worktrees"; }
  Path payloads() const { return folder_ / "reflections/payloads"; }
  Path reflector_logs() const { return folder_.string() + "~reflection/conversations"; }
  Path standing_conversation() const { return folder_ / "conversations/default/messages.jsonl"; }
  Path reflection_lock() const { return folder_ / "reflection.lock"; }
  /// Held while a conversation is open in a terminal.
  Path session_lock(const std::string& key) const { return folder_ / "conversations" / key / "terminal.lock"; }

 private:
  std::string id_;
  Path folder_;
};

enum class Trigger { CompactionEvent, StepCount, Off };

const char* name_of(Trigger trigger);
std::optional<Trigger> find_trigger(std::string_view name);

/// The settings of sleeptime-reflection.json, which all agents share.
struct Settings {
  Trigger trigger = Trigger::Off;
  std::int64_t step_count = 0;
  bool after_session = false;
  bool has_checks = false;
  std::int64_t daily_tokens = 0;
  std::string model;
  bool reviews_all = false;
  bool has_shell = false;
  int max_steps = 0;
  std::chrono::milliseconds timeout{};
  std::string broken_file;  ///< The path of the settings file if it is broken. The values are then the defaults.

  static Settings read(const Host& host);
  /// Returns these settings with what `piso sleeptime` has set for the agent. Throws if agent.json is broken.
  Settings of_agent(const Host& host, const Agent& agent) const;
  bool reflects_after_session() const { return after_session && trigger != Trigger::Off; }
  Json json() const;
};

/// Saves the agent's own trigger and number of steps, each given as the user typed it. One that is not given keeps its
/// value. Throws if a value is invalid.
void save_trigger(const Host& host, const Agent& agent, const Settings& shared,
                  const std::optional<std::string>& trigger, const std::optional<std::string>& steps);

}  // namespace sleeptime
