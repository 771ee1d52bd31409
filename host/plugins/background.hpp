// A plugin's subcommand in a piso process of its own. Either process may end without harm to the other.
#pragma once

#include <string>
#include <vector>

#include "plugins/hub.hpp"

namespace piso::plugins {

/// `handler`, unless it is empty, hears `{progress}` any number of times and then `{exitCode}`.
Tasks::Id start_background_job(Hub& hub, Plugin& plugin, const std::vector<std::string>& arguments,
                               const std::string& handler);

/// Is for the job's own process. It does nothing if nobody listens any more.
void send_progress(const RawJson& progress);

}  // namespace piso::plugins
