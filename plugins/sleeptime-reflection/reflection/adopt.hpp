#pragma once

#include <string>

#include "agent/agent.hpp"

namespace sleeptime {

/// Makes the part of a session file that no conversation covers a conversation of its own, and returns its key.
std::string adopt_past(const Host& host, const Agent& agent, const Path& file);

}  // namespace sleeptime
