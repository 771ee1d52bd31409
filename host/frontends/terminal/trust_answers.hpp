#pragma once

#include <string>
#include <vector>

#include "config/agent_dir.hpp"

namespace piso::terminal {

/// One answer to the question whether to trust a project.
struct TrustAnswer {
  std::string label;
  bool trusts;
  Path saved_for;  ///< Empty if it holds for this run alone.

  void save(const AgentDir& agent_dir, const Path& cwd) const;
};

std::vector<TrustAnswer> trust_answers(const Path& cwd);

}  // namespace piso::terminal
