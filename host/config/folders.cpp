#include "config/folders.hpp"

#include <algorithm>
#include <system_error>

#include <glob.h>

#include "base/utility.hpp"

namespace piso {

bool is_present(const Path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool is_folder(const Path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

Path real_path(const Path& path) {
  std::error_code error;
  const Path real = fs::canonical(path, error);
  return error ? path : real;
}

std::vector<Path> upwards_from(const Path& folder) {
  std::vector<Path> folders{folder};
  while (folders.back().has_relative_path()) folders.push_back(folders.back().parent_path());
  return folders;
}

std::vector<Path> visible_entries(const Path& folder) {
  std::vector<Path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (!entry->path().filename().native().starts_with('.')) entries.push_back(entry->path());
  }
  std::ranges::sort(entries);
  return entries;
}

std::vector<Path> expand_glob(const Path& pattern) {
  if (is_present(pattern)) return {pattern};
  glob_t matches{};
  const ScopeExit release([&] { globfree(&matches); });
  if (glob(pattern.c_str(), 0, nullptr, &matches) != 0) return {};
  return {matches.gl_pathv, matches.gl_pathv + matches.gl_pathc};
}

std::vector<Path> project_skill_folders(const Path& cwd) {
  std::vector<Path> found;
  for (const Path& folder : upwards_from(cwd)) {
    const Path skills = folder / ".agents/skills";
    if (is_folder(skills) && real_path(folder) != real_path(home_directory())) found.push_back(skills);
    if (is_present(folder / ".git")) break;
  }
  return found;
}

}  // namespace piso
