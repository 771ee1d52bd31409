#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/command_line.hpp"

namespace piso {

struct HostFlag {
  /// The value of a switch is empty.
  using Apply = void (*)(CommandLine& line, const std::string& value, const Path& cwd);

  std::string_view name;
  std::string_view short_name;
  std::string_view value;        ///< Its placeholder in the help, in brackets if it may be left out.
  std::string_view description;  ///< Empty for a flag of pi's that has nothing to do here.
  Apply apply;
};

std::span<const HostFlag> host_flags();

}  // namespace piso
