#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "agent/conversations.hpp"
#include "agent/status.hpp"

namespace sleeptime {

/// Registers a saved session as one of the agent's conversations, and counts towards the triggers.
class Tracker {
 public:
  Tracker(const Agent& agent, const piso::sdk::SessionInfo& session, std::string project, bool is_in_terminal);

  const std::string& key() const { return conversation_.key; }

  /// Call this before a run writes its first message.
  void begin_run(const std::string& provider);
  /// Counts one assistant message.
  void count_step(const std::string& provider);
  void note_compaction(const std::string& provider) const;
  /// Adds the steps that were counted to the agent's status, and returns that.
  Status settle();
  /// Call this at the end of the session, and before a reload, which may come in the middle of a run.
  void close();

 private:
  Agent agent_;
  Conversations conversations_;
  Conversation conversation_;
  std::string project_;
  bool is_in_terminal_;
  std::optional<FileLock> open_lock_;
  std::map<std::string, std::int64_t> steps_;
};

}  // namespace sleeptime
