#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "tools/glob.hpp"

namespace piso {

/// The rules of the .gitignore files on the way down to a folder; see gitignore(5).
class IgnoreRules {
 public:
  /// Adds the rules of a file that is `depth` folders below the top. They win over those added before.
  void add(std::string_view file_content, std::size_t depth);

  /// Forgets the files that are `depth` or more folders below the top.
  void leave(std::size_t depth);

  /// `path` starts at the top.
  bool ignores(const PathParts& path, bool is_folder) const;

 private:
  struct Rule {
    Glob glob;
    std::size_t depth;
    bool negated;
    bool folders_only;
  };

  std::vector<Rule> rules_;
};

}  // namespace piso
