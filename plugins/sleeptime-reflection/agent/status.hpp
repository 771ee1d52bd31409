#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "agent/agent.hpp"
#include "agent/progress.hpp"

namespace sleeptime {

/// An agent's status.json: all that a session needs to decide on a run, so the check costs the same for any history.
/// Its counts only start runs. What a run reads is decided by the watermarks, so losing this file loses nothing.
struct Status {
  /// Assistant messages, since the agent began.
  struct Steps {
    std::int64_t taken = 0;
    std::int64_t reflected = 0;
  };
  /// One whose conversation has not been reflected up to it.
  struct Compaction {
    std::string provider;
    std::uint64_t position = 0;
  };

  /// How long the file of each conversation was at its last news.
  using Lengths = std::map<std::string, std::uint64_t>;

  std::map<std::string, Steps> steps;                ///< By provider.
  std::map<std::string, Compaction> compactions;     ///< By conversation.
  std::map<std::string, Lengths> terminal_sessions;  ///< Those with news, by provider.

  std::string last_result;
  std::string last_cause;
  std::int64_t last_run_ms = 0;
  std::int64_t failures = 0;  ///< In a row.
  std::int64_t next_try_ms = 0;
  std::string spend_date;
  std::int64_t spent_tokens = 0;
  std::string sync_problem;
  std::string notice{};  ///< From an automatic run, until a session has shown it.
  bool has_announced_triggers = false;
  bool has_announced_after_session = false;

  static Status read(const Agent& agent);
  /// Under a lock. Returns the new status.
  static Status update(const Agent& agent, const std::function<void(Status&)>& change);

  /// An empty provider stands for all.
  bool is_due(const Settings& settings, const std::string& provider) const;
  void note_terminal_session(const std::string& provider, const std::string& key, std::uint64_t length);
  /// The keys of those with news for a provider, or for any.
  std::set<std::string> terminal_keys(const std::string& provider) const;

  /// `steps_read` are by provider.
  void note_reflected(const std::map<std::string, std::int64_t>& steps_read, const Watermarks& moved);
  /// What was counted for a provider in `earlier` has been read, or cannot be. Either way it must start no other run.
  void clear_triggers(const Status& earlier, const std::string& provider);
  void clear_terminal_sessions(const Status& earlier, const std::string& provider,
                               const std::function<bool(const std::string& key)>& is_read);

  std::int64_t spent_today() const;
  void spend(std::int64_t tokens);
  /// One more failure, and a longer wait.
  void back_off();
};

/// Whether a session in the terminal has ended, or was killed, and has news for that provider.
bool has_ended_session(const Agent& agent, const Status& status, const std::string& provider);

/// While a run is under way, the status records it as killed.
inline bool is_reflecting(const Agent& agent) { return FileLock::is_held(agent.reflection_lock()); }

}  // namespace sleeptime
