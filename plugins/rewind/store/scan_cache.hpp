// What the last record found out about each name, so that the next one reads only the files that have changed.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "store/ignore_rules.hpp"

namespace rewinding {

struct Finding {
  Entry entry;
  Stamp stamp = 0;  ///< Of the file whose content `entry` has. 0 if it must be read again.
  bool is_folder = false;
  bool matches_a_rule = false;
  bool is_tracked = false;

  bool operator==(const Finding&) const = default;
};

struct FolderFindings {
  Stamp rules_stamp = 0;
  Stamp index_stamp = 0;
  ObjectId listing{};
  std::vector<Finding> findings;  ///< Sorted by name.

  bool operator==(const FolderFindings&) const = default;
};

/// By the folder's path within the project.
using ScanCache = std::unordered_map<std::string, FolderFindings>;

/// A file that is missing or damaged gives an empty cache.
ScanCache read_scan_cache(const Path& file);
void write_scan_cache(const Path& file, const ScanCache& cache);

}  // namespace rewinding
