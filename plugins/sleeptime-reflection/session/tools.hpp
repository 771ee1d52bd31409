// The main agent's tools.
#pragma once

#include <string>

#include "session/remembering.hpp"

namespace sleeptime {

piso::sdk::Tool remember_tool(const Remembering& remembering);
/// `conversation` is the session's key.
piso::sdk::Tool recall_tool(Host host, const Agent& agent, const std::string& conversation);

}  // namespace sleeptime
