#pragma once

#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "tools/glob.hpp"

namespace piso {

struct FolderEntry {
  std::string name;
  fs::file_type type;  ///< Of a symlink itself, not of its target.
};

/// Sorted by name, whatever the case. Throws an Error if the folder cannot be read.
std::vector<FolderEntry> list_folder(const Path& folder);

struct WalkEntry {
  const Path& path;
  const PathParts& parts;  ///< From the folder where the walk began.
  fs::file_type type;
};

struct WalkLimits {
  Path ceiling{};                                               ///< No ignore file above it is read.
  std::size_t depth = std::numeric_limits<std::size_t>::max();  ///< 1 is the entries of the first folder alone.
};

/// Visits what is below `start`, depth first and in order, until `visit` returns false. It leaves out `.git` and what
/// git would ignore, follows no symlink, and passes over folders that cannot be read.
void walk_files(const Path& start, const std::function<bool(const WalkEntry&)>& visit, const WalkLimits& limits);

}  // namespace piso
