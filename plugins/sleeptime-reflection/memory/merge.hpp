#pragma once

#include "memory/git.hpp"
#include "memory/tree.hpp"

namespace sleeptime {

/// Both sides changed the same line.
class Conflict : public piso::sdk::Error {
  using Error::Error;
};

/// A three-way merge for lists of notes. Unlike git's, it keeps all lines that the two sides add at one place, and
/// changes to neighbouring lines do not collide. Throws a Conflict.
Tree merge_trees(const Tree& base, const Tree& ours, const Tree& theirs);

/// Returns our set, plus what their side has added to the base, minus what it has removed.
PathSet merge_path_sets(const PathSet& base, PathSet ours, const PathSet& theirs);

}  // namespace sleeptime
