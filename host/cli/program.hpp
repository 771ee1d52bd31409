#pragma once

#include <stop_token>
#include <string>
#include <vector>

namespace piso {

/// All of piso, for a command line without the program's name. Returns the exit code; failures are exceptions.
int run_program(std::vector<std::string> arguments, const std::stop_token& stop);

}  // namespace piso
