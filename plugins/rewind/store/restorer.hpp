#pragma once

#include <string>
#include <vector>

#include "store/recorder.hpp"

namespace rewinding {

/// One path that differs between two records. A missing side is an entry with no name.
struct Difference {
  std::string path;
  Entry from;
  Entry to;

  bool concerns_a_file() const { return (from.mode != 0 && !from.is_folder()) || (to.mode != 0 && !to.is_folder()); }
};

/// Parents come before their children. What `to` left out is no difference, since nothing is known of it.
std::vector<Difference> compare_records(const Objects& objects, const ObjectId& from, const ObjectId& to);

/// Turns the `from` of each difference, which must be what the project has now, into its `to`. It never removes what is
/// not recorded. Returns the paths that it had to leave as they were.
std::vector<Omission> apply_differences(const Objects& objects, const Path& project,
                                        const std::vector<Difference>& differences);

}  // namespace rewinding
