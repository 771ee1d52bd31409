#pragma once

#include <stop_token>

#include "cli/command_line.hpp"
#include "config/agent_dir.hpp"

namespace piso {

/// `piso doctor`: says what piso would use, where each thing comes from, and what is wrong. It goes on past a file
/// that would stop a run, sends no request, and prints no credential. Returns 1 if something is wrong, else 0.
int run_doctor(const Workspace& workspace, const CommandLine& line, const std::stop_token& stop);

}  // namespace piso
