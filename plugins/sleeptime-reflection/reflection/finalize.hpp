// The last step for a payload. Its changes are merged into main, or held for the user's review. In either case, and
// also if nothing changed, one commit records how far the conversations were read (reflection/trailers.hpp).
#pragma once

#include <string>

#include "reflection/reflector.hpp"

namespace sleeptime {

enum class Result {
  Merged,
  NoChanges,
  Held,
  NoPayload,
  Failed,
  DirtyUncommitted,
  ParentDirty,
  MergeConflict,
  AlreadyActive,
  OverBudget,
  Waiting  ///< All that is unread is beyond the reach of an automatic run.
};

const char* name_of(Result result);

struct Outcome {
  Result result;
  std::string detail{};  ///< What was learned, or the cause.

  /// Merged, NoChanges and Held also move the watermarks. NoPayload has none to move.
  bool is_success() const { return result <= Result::NoPayload; }
};

/// Validates the findings and commits them, with the payload's watermarks. Throws DirtyMemory or a Conflict.
Outcome finalize(const Agent& agent, const Settings& settings, const Worktree& worktree, const Payload& payload,
                 const Findings& findings);

/// Records a payload as read, with no change to memory.
Outcome finalize_unchanged(const Agent& agent, const Payload& payload);

}  // namespace sleeptime
