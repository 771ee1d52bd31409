// Looking around the file system. What cannot be examined counts as absent.
#pragma once

#include <vector>

#include "base/files.hpp"

namespace piso {

bool is_present(const Path& path);
bool is_folder(const Path& path);

/// With symlinks resolved, so that two names of one file compare equal.
Path real_path(const Path& path);

/// `folder` and its parents, nearest first.
std::vector<Path> upwards_from(const Path& folder);

/// The entries of `folder` in order of name, without hidden ones.
std::vector<Path> visible_entries(const Path& folder);

/// `pattern` itself if it exists, else what it matches as in a shell.
std::vector<Path> expand_glob(const Path& pattern);

/// Each `.agents/skills` from `cwd` up to the root of its repository, but not the user's own.
std::vector<Path> project_skill_folders(const Path& cwd);

}  // namespace piso
