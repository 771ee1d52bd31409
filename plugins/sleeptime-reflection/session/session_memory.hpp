#pragma once

#include <optional>
#include <string>

#include "agent/project.hpp"
#include "memory/snapshot.hpp"

namespace sleeptime {

/// Memory in the prompt of one session. The system prompt keeps the revision that it began with until the session
/// compacts, so that providers can cache it; what changes meanwhile is appended as a message.
class SessionMemory {
 public:
  /// The agent that the session has had so far, if any.
  static std::optional<std::string> agent_of(const Host& host);

  SessionMemory(Host host, Agent agent, Project project);

  /// Takes up the revisions that the current branch records, or else the latest.
  void restore();
  /// Before a request: tells the model what has changed.
  void send_update();
  /// After a compaction, which has voided the cache anyway.
  void move_to_latest();
  /// Empty if there are no skills.
  Path skills_folder() const;

 private:
  /// Kept in the session, as a custom entry.
  struct Revisions {
    CommitId prompt;  ///< What the system prompt shows.
    CommitId told;    ///< The latest that the model knows, from the prompt and the updates since.
    CommitId skills;  ///< What the skills were loaded from.

    bool operator==(const Revisions&) const = default;
  };

  void show_prompt() const;
  void record();

  Host host_;
  Agent agent_;
  Project project_;
  Revisions revisions_;
  std::optional<Revisions> recorded_;
};

}  // namespace sleeptime
