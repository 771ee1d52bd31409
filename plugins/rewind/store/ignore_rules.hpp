#pragma once

#include <cstdint>
#include <string>

#include "store/objects.hpp"

namespace rewinding {

/// A hash that changes when what it was made from does.
using Stamp = std::uint64_t;

Stamp stamp_of(const struct stat& status);
Stamp add_file_content(Stamp stamp, const Path& file);

/// What git ignores in one repository, which is only ever read. Outside a repository, and in one that libgit2 cannot
/// open, the .gitignore files still count. Paths are absolute.
class IgnoreRules {
 public:
  /// Those of the repository that holds `folder`.
  IgnoreRules(const Path& folder, const Objects& objects);

  bool matches(const Path& path, bool is_folder) const;
  /// Whether git tracks this path or one below it, which it then does not ignore.
  bool is_tracked(const Path& path, bool is_folder);

  /// Of the rules that come from outside the folder.
  Stamp rules_stamp() const { return rules_stamp_; }
  Stamp index_stamp() const { return index_stamp_; }

 private:
  std::string name_in_repository(const Path& path, bool is_folder) const;

  Path top_;
  Repository repository_;
  std::unique_ptr<git_index, Releases<git_index_free>> index_;  ///< It is read when the first rule matches.
  Stamp rules_stamp_ = 0;
  Stamp index_stamp_ = 0;
};

}  // namespace rewinding
