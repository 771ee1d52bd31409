#pragma once

#include <string>
#include <vector>

#include "agent/dropped.hpp"
#include "memory/tree.hpp"

namespace sleeptime {

/// A change that only the user may let in.
struct ChangeForReview {
  Tree tree;  ///< What the worktree's base would become.
  std::string summary;
  std::string reason;  ///< It completes "It waits because ...".
};

/// What came of one payload.
struct Findings {
  Tree tree;  ///< What the worktree's base is to become.
  std::string summary{};
  std::string trailers{};  ///< For the commit: where its lines came from, and which it withdraws.
  std::vector<ChangeForReview> for_review{};
  std::vector<Dropped> dropped{};
};

}  // namespace sleeptime
