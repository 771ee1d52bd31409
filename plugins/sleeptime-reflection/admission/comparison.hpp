// Sets each proposal against the lines that it may repeat or replace. Code picks the lines that share words with it,
// and the model adds the one on the same subject in other words. Then the model is asked about one pair at a time,
// since a small one that picks among numbered lines deletes the wrong one.
#pragma once

#include <vector>

#include "admission/proposal.hpp"
#include "memory/bullets.hpp"
#include "memory/recent_history.hpp"

namespace sleeptime {

/// The bullets that hold in a project: those of the root files and of its own.
std::vector<MemoryLine> bullets_for(const Tree& tree, const Project& project);

/// If the proposal's sentence has already put a similar line into memory, as `remember` does during a session, the
/// proposal takes that line's wording, so that it is not stored twice.
void reuse_stored_wording(Proposal& proposal, const Tree& tree, const RecentHistory& history);

/// Fills in `repeats` and `replaces`. The proposals are in the order in which they were said, and each is also set
/// against those before it.
void compare_with_memory(const Questioner& questioner, const Tree& tree, const RecentHistory& history,
                         std::vector<Proposal>& proposals);

}  // namespace sleeptime
