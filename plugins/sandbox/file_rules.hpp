#pragma once

#include <map>

#include "paths.hpp"

namespace sandbox {

enum class Access {
  ReadOnly,
  Writable,
  Hidden,
  Replaced,  ///< By the sandbox's own temporary folder.
};

/// What may be done with each path. The nearest rule at or above a path decides, and each rule becomes one mount.
class FileRules {
 public:
  /// `path` must be a real path.
  Access access_to(Path path) const;

  // Each of these resolves links, and passes over a path that does not exist.
  void set(const Path& path, Access access);
  /// Makes a path readable that lies in a hidden or replaced folder.
  void reveal(const Path& path);
  /// Makes a writable path read-only.
  void protect(const Path& path);
  void hide(const Path& path);

  /// Parents come before their children.
  const std::map<Path, Access>& all() const { return rules_; }

 private:
  /// Whether it exists. Throws if a writable folder above it has been locked.
  bool is_to_be_restricted(const Path& path) const;
  void restrict(const Path& real, Access access);

  std::map<Path, Access> rules_;
};

}  // namespace sandbox
