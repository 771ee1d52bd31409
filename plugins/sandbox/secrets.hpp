// What a command must not get at: keys in files and in the environment, and the sockets of programs outside.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "paths.hpp"

namespace sandbox {

/// The usual places. Most of them do not exist.
std::vector<Path> secret_paths(const Path& home, const Path& agent_dir);

/// The socket files on which programs listen right now. A read-only mount does not stop a connection to one.
std::vector<Path> open_sockets();

/// The names of the variables that look secret by their name or their value, or whose value `is_known_secret`.
std::vector<std::string> secret_variables(const std::function<bool(const std::string&)>& is_known_secret);

}  // namespace sandbox
