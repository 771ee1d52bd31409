#pragma once

#include <stop_token>

#include "cli/command_line.hpp"
#include "runtime/runtime.hpp"

namespace piso {

/// `piso auth`. Returns the exit code.
int run_auth_command(Runtime& runtime, const CommandLine& line, const std::stop_token& stop);

}  // namespace piso
