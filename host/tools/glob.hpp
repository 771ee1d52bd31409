#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace piso {

/// A path, split at its slashes.
using PathParts = std::vector<std::string>;

/// A pattern for whole relative paths: `*`, `?` and `[a-z]` within a name, and `**` for any number of folders.
class Glob {
 public:
  explicit Glob(std::string_view pattern);

  /// Whether it matches `path` without its first `skipped` parts.
  bool matches(const PathParts& path, std::size_t skipped = 0) const;

 private:
  std::vector<std::string> parts_;
};

/// A glob as given to find and grep. It may have `{a,b}` and a leading `!`, and matches at any depth unless it starts
/// with `./`.
class PathFilter {
 public:
  /// Throws an Error if the braces make too many alternatives.
  explicit PathFilter(std::string_view pattern);

  bool accepts(const PathParts& path) const;

 private:
  bool negated_;
  std::vector<Glob> alternatives_;
};

}  // namespace piso
