#pragma once

#include <functional>
#include <stop_token>

#include "reflection/finalize.hpp"
#include "reflection/run_request.hpp"

namespace sleeptime {

/// Reflects on the backlog, a payload at a time, until it is empty or one fails. `report` hears each result.
/// Returns whether all were successes.
bool run_reflection(Host host, const Agent& agent, const Settings& settings, const RunRequest& request,
                    const std::function<void(const Outcome&)>& report, const std::stop_token& stop);

}  // namespace sleeptime
