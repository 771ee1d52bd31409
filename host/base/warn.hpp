#pragma once

#include <functional>
#include <string>

namespace piso {

/// Takes one line for the user about something that is wrong but does not stop the work.
using Warn = std::function<void(const std::string&)>;

}  // namespace piso
