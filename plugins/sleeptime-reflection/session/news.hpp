// Tells the user what reflection has learned. `shown.json` names the last commit that they were told of, so a run can
// end at any time, with no session open, and its lines are still shown once.
#pragma once

#include <piso/ui.hpp>

#include "agent/agent.hpp"

namespace sleeptime {

/// Makes memory as it is now the point from which news counts, unless there is such a point.
void begin_news(const Agent& agent);

/// What reflections have added, removed and held since the last call, line by line, with the way to undo it. Empty if
/// there is nothing, and then libgit2 is seldom loaded. `command` is how the reader reaches the memory commands.
piso::sdk::Lines take_news(const Agent& agent, std::string_view command);

}  // namespace sleeptime
