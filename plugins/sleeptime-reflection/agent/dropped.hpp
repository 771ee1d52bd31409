// What was not let into memory, and why. It is kept beside the repository, so it is never in a prompt or on a remote.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "agent/agent.hpp"

namespace sleeptime {

struct Dropped {
  std::string text;
  std::string reason;
  std::int64_t said_ms = 0;
};

/// Oldest first.
std::vector<Dropped> read_dropped(const Agent& agent);
/// Only the latest few hundred are kept.
void record_dropped(const Agent& agent, const std::vector<Dropped>& dropped);
/// Removes those that have this text, in any letter case.
void forget_dropped(const Agent& agent, std::string_view text);

}  // namespace sleeptime
