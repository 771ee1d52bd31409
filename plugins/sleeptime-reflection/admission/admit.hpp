// The last step, which asks no model: proposals that have been compared become changes to the files.
#pragma once

#include <string>
#include <vector>

#include "admission/comparison.hpp"

namespace sleeptime {

struct Admitted {
  std::vector<MemoryLine> added;
  std::vector<MemoryLine> removed;
  std::vector<Dropped> dropped;
  std::string trailers;  ///< For the commit: the source of each added line, and the withdrawal of each removed one.

  bool changes_memory() const { return !added.empty() || !removed.empty(); }
  /// For the commit's subject. Empty if nothing changed.
  std::string summary() const;
};

std::string file_of_scope(Scope scope, const Project& project);

/// Changes `tree` by each proposal in turn, but for those that something later has overtaken.
Admitted admit(Tree& tree, const std::vector<Proposal>& proposals, const RecentHistory& history);

/// Whether memory says it already.
bool is_known(const Tree& tree, const Suggestion& suggestion);
/// Why the user should not be asked about it, if there is a reason.
std::optional<std::string> find_reason_not_to_suggest(const Repository& repository, const RecentHistory& history,
                                                      const Suggestion& suggestion);

}  // namespace sleeptime
