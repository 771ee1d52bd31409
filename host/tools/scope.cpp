#include "tools/scope.hpp"

#include <algorithm>

#include <sys/stat.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "tools/similar_names.hpp"

namespace piso {
namespace {

bool passes_through_git(const Path& relative) {
  return std::ranges::any_of(relative, [](const Path& part) { return to_lower(part.native()) == ".git"; });
}

/// weakly_canonical resolves every link but one that dangles, and a write would follow that one.
bool passes_through_link(Path path, const Path& root) {
  std::error_code ignored;
  for (; path != root; path = path.parent_path()) {
    if (fs::is_symlink(path, ignored)) return true;
  }
  return false;
}

Path confine_path(const ToolScope& scope, const Path& path, std::string_view typed) {
  if (scope.root.empty()) return path;
  std::error_code error;
  const Path root = fs::canonical(scope.root, error);
  Path real = error ? Path() : fs::weakly_canonical(path, error);
  const Path inside = real.lexically_relative(root);
  if (error || inside.empty() || *inside.begin() == ".." || passes_through_link(real, root)) {
    throw Error("{} is outside the folder that you may use; give a path inside it", typed);
  }
  if (passes_through_git(inside)) throw Error("{} is refused: .git is off limits", typed);
  if (is_barred_hard_link(scope, real)) throw Error("{} is refused: it is a hard link", typed);
  return real;
}

Path typed_path(const ToolScope& scope, std::string_view typed) {
  if (typed.find('\0') != std::string_view::npos) throw Error("the path holds a NUL character");
  // Models copy the @ of a mention. A folder such as @types really has one.
  std::error_code ignored;
  if (typed.starts_with('@') && !fs::exists(scope.cwd / *Path(typed).begin(), ignored)) typed.remove_prefix(1);
  return resolve_path(typed, scope.cwd);
}

}  // namespace

Path locate(const ToolScope& scope, std::string_view typed) {
  return confine_path(scope, with_similar_names(typed_path(scope, typed)), typed);
}

Path locate_new_file(const ToolScope& scope, std::string_view typed) {
  const Path path = typed_path(scope, typed);
  return confine_path(scope, with_similar_names(path.parent_path()) / path.filename(), typed);
}

Path locate_search_start(const ToolScope& scope, std::string_view typed) {
  Path start = locate(scope, typed);
  if (struct stat status{}; stat(start.c_str(), &status) != 0) throw_errno("cannot search {}", start.native());
  if (passes_through_git(start.lexically_relative(scope.cwd))) {
    throw Error("{} is not searched: it is git's own data", typed);
  }
  return start;
}

bool is_barred_hard_link(const ToolScope& scope, const Path& file) {
  struct stat status{};
  return !scope.root.empty() && stat(file.c_str(), &status) == 0 && !S_ISDIR(status.st_mode) && status.st_nlink > 1;
}

}  // namespace piso
