// What git's own files say about which paths it ignores. They are read directly: running git would be slower, and a
// repository's config can make it run other programs.
#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"

namespace piso {

/// The files of patterns that hold for the whole repository at `top`, the weakest first: the user's `core.excludesFile`
/// and `info/exclude`. They need not exist.
std::vector<Path> git_exclude_files(const Path& top);

/// The paths in the index of the repository at `top`, sorted. It is empty if the index cannot be read.
std::vector<std::string> git_tracked_paths(const Path& top);

}  // namespace piso
