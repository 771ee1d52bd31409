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

  /// The first three results also move the watermarks.
  bool is_success() const { return result <= Result::NoPayload; }
};

/// Validates the findings and commits them, with the payload's watermarks. Throws DirtyMemory or a Conflict.
Outcome finalize(const Agent& agent, const Settings& settings, const Worktree& worktree, const Payload& payload,
                 const Findings& findings);

/// Records a payload as read, with no change to memory.
Outcome finalize_unchanged(const Agent& agent, const Payload& payload);

}  // namespace sleeptime
