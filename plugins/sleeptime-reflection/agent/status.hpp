#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "agent/agent.hpp"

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

  std::map<std::string, Steps> steps;             ///< By provider.
  std::map<std::string, Compaction> compactions;  ///< By conversation.

  std::string last_result;
  std::string last_cause;
  std::int64_t last_run_ms = 0;
  std::int64_t failures = 0;  ///< In a row.
  std::int64_t next_try_ms = 0;
  std::string spend_date;
  std::int64_t spent_tokens = 0;
  std::string sync_problem;
  bool is_announced = false;  ///< Whether the user has been told of automatic runs.

  static Status read(const Agent& agent);
  /// Under a lock. Returns the new status.
  static Status update(const Agent& agent, const std::function<void(Status&)>& change);

  /// An empty provider stands for all.
  bool is_due(const Settings& settings, const std::string& provider) const;
  std::int64_t spent_today() const;
  void spend(std::int64_t tokens);
  /// One more failure, and a longer wait.
  void back_off();
};

/// While a run is under way, the status records it as killed.
inline bool is_reflecting(const Agent& agent) { return !FileLock::try_acquire(agent.reflection_lock()); }

}  // namespace sleeptime
