#pragma once

#include <stop_token>
#include <vector>

#include "agent/event_bus.hpp"
#include "core/tool.hpp"
#include "session/session.hpp"

namespace piso {

/// The calls of one reply are vetted in order, run together and reported in order. Each gets exactly one result, which
/// is in the session as soon as it exists, so that a sibling that never ends cannot take it along. If one of
/// the tools is sequential, each call is vetted, run and reported before the next.
Messages run_tool_calls(const std::vector<const ToolCall*>& calls, const Tools& tools, Session& session, EventBus& bus,
                        const std::stop_token& stop);

}  // namespace piso
