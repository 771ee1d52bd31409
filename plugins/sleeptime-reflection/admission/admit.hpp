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
  /// Returns the commit's subject, which is empty if nothing changed.
  std::string summary() const;
};

std::string file_of_scope(Scope scope, const Project& project);

/// Changes `tree` by each proposal in turn. One that has a secret, that was withdrawn after it was said, or that would
/// replace a newer line is dropped instead.
Admitted admit(Tree& tree, const std::vector<Proposal>& proposals, const RecentHistory& history);

/// Whether memory already has a line that says what the suggestion does.
bool is_known(const Tree& tree, const Suggestion& suggestion);
/// Returns why the user should not be asked about the suggestion, or no value if they may be.
std::optional<std::string> find_reason_not_to_suggest(const Repository& repository, const RecentHistory& history,
                                                      const Suggestion& suggestion);

}  // namespace sleeptime
