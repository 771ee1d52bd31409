#pragma once

#include "agent/agent.hpp"

namespace sleeptime {

/// `piso chat`, `reflect`, `sleeptime`, `memory` and `search`, and the flag `--agent`.
void add_subcommands(Host host, const Settings& settings);

/// Saves what is given, and returns the agent's settings as JSON.
std::string configure_sleeptime(const Host& host, const Agent& agent, const Settings& shared,
                                const std::optional<std::string>& trigger, const std::optional<std::string>& steps);

}  // namespace sleeptime
