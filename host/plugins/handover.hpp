// A background subcommand is piso again, started with this one flag. Its real command line comes through a pipe,
// where no other process can read a key.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace piso {

inline constexpr std::string_view kHandoverFlag = "--handover";

/// In that process, returns the real arguments, without the program's name.
std::vector<std::string> receive_handover();

}  // namespace piso
