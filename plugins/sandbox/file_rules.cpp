#include "file_rules.hpp"

namespace sandbox {

Access FileRules::access_to(Path path) const {
  for (;; path = path.parent_path()) {
    if (const auto rule = rules_.find(path); rule != rules_.end()) return rule->second;
    if (!path.has_relative_path()) return Access::ReadOnly;
  }
}

void FileRules::set(const Path& path, Access access) {
  if (is_there(path)) rules_[real_path(path)] = access;
}

void FileRules::reveal(const Path& path) {
  if (!is_there(path)) return;
  const Path real = real_path(path);
  const Access access = access_to(real);
  if (!rules_.contains(real) && (access == Access::Hidden || access == Access::Replaced)) {
    rules_[real] = Access::ReadOnly;
  }
}

void FileRules::protect(const Path& path) {
  if (is_to_be_restricted(path) && access_to(real_path(path)) == Access::Writable)
    restrict(real_path(path), Access::ReadOnly);
}

bool FileRules::is_to_be_restricted(const Path& path) const {
  std::error_code error;
  if (fs::exists(path, error)) return true;
  if (error == std::errc::permission_denied && access_to(real_path(path)) == Access::Writable) throw_unreachable(path);
  return false;
}

void FileRules::hide(const Path& path) {
  if (!is_to_be_restricted(path)) return;
  const Path real = real_path(path);
  const Access access = access_to(real);
  if (access == Access::Writable || access == Access::ReadOnly) restrict(real, Access::Hidden);
}

void FileRules::restrict(const Path& real, Access access) {
  rules_[real] = access;
  // A command could move a writable folder above it aside and put a copy in its place. A mount point cannot be moved.
  for (Path folder = real.parent_path(); !rules_.contains(folder) && access_to(folder) == Access::Writable;
       folder = folder.parent_path()) {
    rules_[folder] = Access::Writable;
  }
}

}  // namespace sandbox
