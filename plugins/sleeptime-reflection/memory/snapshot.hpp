#pragma once

#include <string>
#include <vector>

#include "agent/agent.hpp"
#include "memory/git.hpp"

namespace sleeptime {

/// Memory at one commit, as prompts need it.
struct Snapshot {
  struct File {
    std::string path;
    std::string description;
    std::string body;  ///< Only of the files that can be in a prompt.

    bool operator==(const File&) const = default;
  };

  std::vector<File> files;
  std::string skills;  ///< A digest of all under `skills/`; empty if there is nothing.
  Strings problems;    ///< For the user.

  static Snapshot of(const Tree& tree, const PathSet& executables = {});
};

/// Where main is, read without libgit2. Empty if the agent has no memory.
CommitId peek_head(const Agent& agent);

/// Cached by commit id, so that an ordinary prompt never loads libgit2. Throws if there is no such commit.
Snapshot load_snapshot(const Agent& agent, const CommitId& id);

/// A folder with the skills of that commit. Its name depends on their content alone, so a prompt that names it is
/// stable. Where the agent dir is read-only and has no such folder yet, it is the one in memory itself.
Path export_skills(const Agent& agent, const CommitId& id, const Snapshot& snapshot);

}  // namespace sleeptime
