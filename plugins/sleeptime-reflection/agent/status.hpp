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
  /// A compaction up to which its conversation has not been reflected yet.
  struct Compaction {
    std::string provider;
    std::uint64_t position = 0;
  };

  /// By conversation, the length of its file when the session last reported new messages.
  using Lengths = std::map<std::string, std::uint64_t>;

  std::map<std::string, Steps> steps;                ///< By provider.
  std::map<std::string, Compaction> compactions;     ///< By conversation.
  std::map<std::string, Lengths> terminal_sessions;  ///< Those with unread messages, by provider.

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
  /// Reads the status, changes it and writes it back, all under a lock. Returns the new status.
  static Status update(const Agent& agent, const std::function<void(Status&)>& change);

  /// Whether the trigger calls for a run on what was said to that provider. An empty provider stands for all.
  bool is_due(const Settings& settings, const std::string& provider) const;
  void note_terminal_session(const std::string& provider, const std::string& key, std::uint64_t length);
  /// The keys of the terminal's sessions that have unread messages for that provider, or for any if it is empty.
  std::set<std::string> terminal_keys(const std::string& provider) const;

  /// Takes a committed payload off the counts. `steps_read` are its assistant messages, by provider.
  void note_reflected(const std::map<std::string, std::int64_t>& steps_read, const Watermarks& moved);
  /// Clears the steps and compactions that `earlier` counted for a provider. They have been read or cannot be, and
  /// either way must not start another run.
  void clear_triggers(const Status& earlier, const std::string& provider);
  void clear_terminal_sessions(const Status& earlier, const std::string& provider,
                               const std::function<bool(const std::string& key)>& is_read);

  std::int64_t spent_today() const;
  void spend(std::int64_t tokens);
  /// Counts a failure and puts off the next automatic run. The pause doubles from a minute up to half an hour.
  void back_off();
};

/// Whether a session in the terminal has ended, or was killed, and has unread messages for that provider.
bool has_ended_session(const Agent& agent, const Status& status, const std::string& provider);

/// Whether a run is under way. The status cannot tell, since a run records itself as killed until it has a result.
inline bool is_reflecting(const Agent& agent) { return FileLock::is_held(agent.reflection_lock()); }

}  // namespace sleeptime
