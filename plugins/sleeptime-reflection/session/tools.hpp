// The main agent's tools.
#pragma once

#include <functional>
#include <string>

#include "agent/agent.hpp"

namespace sleeptime {

/// `conversation` is the session's key. `on_commit` is called when memory has changed.
piso::sdk::Tool remember_tool(Host host, const Agent& agent, const Settings& settings, const std::string& conversation,
                              std::function<void()> on_commit);
piso::sdk::Tool recall_tool(Host host, const Agent& agent, const std::string& conversation);

}  // namespace sleeptime
