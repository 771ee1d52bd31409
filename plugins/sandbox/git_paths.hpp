// The parts of git's data that a commit must write, and those that name programs which git will run later.
#pragma once

#include <vector>

#include "paths.hpp"

namespace sandbox {

struct Repositories {
  /// The git folders of the repository that the project lies in. They may be outside the project.
  std::vector<Path> own_git_folders;
  /// The tops of that repository and of those inside the project, down to a few levels.
  std::vector<Path> tops;
};

/// This trusts what it reads, so call it before any command of the sandbox has run.
Repositories find_repositories(const Path& project);

/// The hooks and config of the repository at `top` and of its submodules, and the files that say where those are.
std::vector<Path> git_control_paths(const Path& top);

/// A file `commondir` in a git folder makes git take its hooks and config from elsewhere, and no mount can forbid the
/// creation of a file. This removes one that has appeared in a main git folder, and returns whether it did. It throws
/// if it cannot.
bool remove_planted_commondir(const Path& top);

}  // namespace sandbox
