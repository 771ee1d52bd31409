#pragma once

#include <string>

#include "cli/command_line.hpp"

namespace piso {

std::string program_help(const Vocabulary& vocabulary);
std::string subcommand_help(const SubcommandSpec& subcommand);

}  // namespace piso
