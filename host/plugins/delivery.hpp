#pragma once

#include <stop_token>

#include "core/events.hpp"
#include "plugins/hub.hpp"

namespace piso::plugins {

/// Runs the handlers in order, each on the event as those before it left it, until one blocks, cancels or handles it.
/// A handler that fails is reported; if the event is a gate, or it was registered to fail closed, it refuses.
void deliver_event(const Hub& hub, const Registrations& handlers, Event& event, const std::stop_token& stop);

}  // namespace piso::plugins
