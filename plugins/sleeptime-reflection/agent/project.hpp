#pragma once

#include <string>

#include "support/files.hpp"

namespace sleeptime {

/// The name of the folder under `projects/` for work in `cwd`: from its repository's origin URL, so that every clone
/// shares it; else from the repository's root; else from `cwd` itself.
std::string project_key(const Path& cwd);

}  // namespace sleeptime
