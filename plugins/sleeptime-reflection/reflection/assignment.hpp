#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "reflection/worktree.hpp"

namespace sleeptime {

struct Assignment {
  piso::sdk::Model model;
  std::string model_reference;  ///< As it was given, with any thinking level; empty for the session's.
  std::string instruction;
  std::int64_t token_budget = 0;  ///< 0: none.
  std::function<void(std::int64_t tokens)> on_spend;
};

/// What all steps of the reflection on one payload share.
struct ReflectionContext {
  Host host;
  const Agent& agent;
  const Settings& settings;
  const Worktree& worktree;
  Assignment assignment;
};

}  // namespace sleeptime
