#pragma once

#include <string>
#include <vector>

namespace piso {

/// A program that a plugin puts in front of a built-in tool, for example to confine it.
struct Launcher {
  std::vector<std::string> argv;  ///< The tool's own program is appended. Empty: the tool runs as usual.
  std::vector<std::string> unset_variables;
  std::string temp_folder;  ///< Where long output is saved, so that a launched tool can read it. Empty: the system's.
  std::vector<std::string> signs;  ///< A result that holds one of these texts gets the note.
  std::string note;
};

}  // namespace piso
