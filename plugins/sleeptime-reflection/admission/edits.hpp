// Judges what a sub-agent did to the files by the result alone, so it does not matter which tool it used.
#pragma once

#include <vector>

#include "admission/statement.hpp"
#include "memory/recent_history.hpp"

namespace sleeptime {

/// Takes those new lines out of `after` that the user should not even be asked about, and returns why: what a tool or a
/// paste dictated, and what the user has withdrawn. Bullets in the user's own words go too, since those are admitted
/// one by one. A root file that the sub-agent made moves to `notes/`.
std::vector<Dropped> screen_edits(const Tree& before, Tree& after, const std::vector<PayloadMessage>& messages,
                                  const RecentHistory& history);

/// Whether each file says no more and no less than before, as when repeated lines were merged.
bool is_lossless(const Tree& before, const Tree& after);

}  // namespace sleeptime
