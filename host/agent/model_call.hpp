#pragma once

#include <stop_token>

#include "agent/event_bus.hpp"
#include "agent/loop.hpp"

namespace piso {

/// One request, with its events from `context` to the last `message_update`.
ModelReply call_model(const TurnSetup& setup, Messages messages, const std::string& session_id, EventBus& bus,
                      const std::stop_token& stop);

}  // namespace piso
