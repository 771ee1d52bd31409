#pragma once

#include <string>

#include "memory/store.hpp"

namespace sleeptime {

/// A checkout of memory for one payload, on a branch of its own. Both go when this is destroyed.
/// It is only ever read as plain files, so nothing that a shell does to its `.git` matters.
class Worktree {
 public:
  /// Throws DirtyMemory.
  Worktree(Agent agent, const std::string& run);
  Worktree(const Worktree&) = delete;
  Worktree& operator=(const Worktree&) = delete;
  ~Worktree();

  /// Removes the worktrees and branches of all runs. The caller holds the reflection lock.
  static void sweep(const Agent& agent, MemoryWriter& memory);

  const Path& folder() const { return folder_; }
  const CommitId& base() const { return base_; }
  const Tree& base_tree() const { return base_tree_; }

  /// What could be committed: with LF line ends, and with stray files as they were.
  Tree read() const;
  /// Changes the files from `current`, which is what they hold now, to `wanted`.
  void write(const Tree& current, const Tree& wanted) const;

 private:
  Agent agent_;
  Path folder_;
  CommitId base_;
  Tree base_tree_;
};

}  // namespace sleeptime
