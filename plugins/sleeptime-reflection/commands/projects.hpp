#pragma once

#include <string>

#include "commands/memory_command.hpp"

namespace sleeptime {

/// `piso memory projects`: lists the known projects. With `join A B` it makes two of them one, and with `split` it
/// makes the current folder a project of its own.
std::string manage_projects(const MemoryCall& call);

}  // namespace sleeptime
