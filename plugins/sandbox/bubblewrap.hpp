#pragma once

#include <string>
#include <vector>

#include "file_rules.hpp"

namespace sandbox {

/// The first `bwrap` on the PATH that no command in the sandbox could have put there. Throws if there is none.
Path find_bubblewrap(const FileRules& rules);

struct Confinement {
  FileRules rules;
  Path temp_folder;  ///< It takes the place of each replaced folder.
  Path cwd;
  bool network = false;
};

/// What stands between the program's name and the command.
std::vector<std::string> bubblewrap_arguments(const Confinement& confinement);

}  // namespace sandbox
