#include "git_paths.hpp"

#include <fstream>

#include <piso/text.hpp>
#include <unistd.h>

namespace sandbox {
namespace {

using piso::sdk::trim;

constexpr int kNestedRepositoryDepth = 3;

std::vector<std::string> lines_of(const Path& file) {
  std::vector<std::string> lines;
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return lines;
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) lines.emplace_back(trim(line));
  return lines;
}

std::string first_line(const Path& file) {
  const std::vector<std::string> lines = lines_of(file);
  return lines.empty() ? "" : lines.front();
}

std::vector<fs::directory_entry> entries_of(const Path& folder) {
  std::error_code ignored;
  return {fs::directory_iterator(folder, ignored), fs::directory_iterator()};
}

bool is_real_folder(const fs::directory_entry& entry) {
  std::error_code ignored;
  return !entry.is_symlink(ignored) && entry.is_directory(ignored);
}

/// In a linked worktree or a submodule, `.git` is a file that names it.
Path git_folder_of(const Path& top) {
  constexpr std::string_view kPrefix = "gitdir:";
  const std::string link = first_line(top / ".git");
  return real_path(link.starts_with(kPrefix) ? top / trim(std::string_view(link).substr(kPrefix.size()))
                                             : top / ".git");
}

Path common_folder_of(const Path& git_folder) { return real_path(git_folder / first_line(git_folder / "commondir")); }

/// The values of a key, which is given in lower case, in any section of a config file.
std::vector<Path> config_paths(const Path& file, std::string_view key, const Path& base) {
  std::vector<Path> paths;
  for (const std::string& line : lines_of(file)) {
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos || piso::sdk::to_lower(trim(line.substr(0, equals))) != key) continue;
    const std::string value = piso::sdk::replace_all(trim(std::string_view(line).substr(equals + 1)), "\"", "");
    if (!value.empty())
      paths.push_back(value.starts_with("~/") ? Path(variable("HOME") + value.substr(1)) : base / value);
  }
  return paths;
}

/// A command of an earlier session could have written `.git`, so a folder elsewhere counts only if it points back.
bool belongs_to(const Path& git_folder, const Path& top) {
  if (git_folder == top / ".git") return true;
  const std::vector<Path> work_trees = config_paths(git_folder / "config", "worktree", git_folder);
  return real_path(git_folder / first_line(git_folder / "gitdir")) == top / ".git" ||
         (!work_trees.empty() && real_path(work_trees.back()) == top);
}

void add_nested_tops(std::vector<Path>& tops, const Path& folder, int depth) {
  for (const fs::directory_entry& entry : entries_of(folder)) {
    const std::string name = entry.path().filename();
    // Build tools clone into these, and must be able to remove them again.
    const bool is_generated = name == "node_modules" || name == "target" || name == "_deps" || name.starts_with('.');
    if (is_generated || !is_real_folder(entry)) continue;
    if (is_there(entry.path() / ".git")) tops.push_back(entry.path());
    if (depth > 1) add_nested_tops(tops, entry.path(), depth - 1);
  }
}

void add_hooks(std::vector<Path>& paths, const Path& folder) {
  paths.push_back(folder);
  for (const fs::directory_entry& hook : entries_of(folder)) {
    if (std::error_code ignored; hook.is_symlink(ignored)) paths.push_back(hook.path());
  }
}

void add_configured_paths(std::vector<Path>& paths, const Path& config, const Path& top) {
  for (const Path& hooks : config_paths(config, "hookspath", top)) {
    const Path real = real_path(hooks);
    std::error_code ignored;
    if (is_within(real, top)) fs::create_directories(real, ignored);  // Only what exists can be made read-only.
    add_hooks(paths, real);
    if (real.filename() == "_") paths.push_back(real.parent_path());  // husky's hooks run the scripts above them.
  }
  for (const Path& included : config_paths(config, "path", config.parent_path())) paths.push_back(included);
}

/// Nothing here may depend on a file that a command can change, such as HEAD.
void add_control_paths(std::vector<Path>& paths, const Path& git_folder, const Path& top) {
  for (const char* name : {"config", "config.worktree", "commondir", "gitdir"}) paths.push_back(git_folder / name);
  if (!is_there(git_folder / "config")) return;  // A linked worktree has the hooks of the main one.
  std::error_code ignored;
  fs::create_directory(git_folder / "hooks", ignored);
  add_hooks(paths, git_folder / "hooks");
  add_configured_paths(paths, git_folder / "config", top);
}

/// The git folders of submodules and linked worktrees lie at any depth, since their names may have slashes.
void add_inner_git_folders(std::vector<Path>& paths, const Path& folder, const Path& top) {
  if (access(folder.c_str(), R_OK | X_OK) != 0 && errno == EACCES) throw_unreachable(folder);
  for (const fs::directory_entry& entry : entries_of(folder)) {
    const Path name = entry.path().filename();
    if (!is_real_folder(entry) || name == "objects" || name == "refs" || name == "logs" || name == "hooks") continue;
    add_control_paths(paths, entry.path(), top);
    add_inner_git_folders(paths, entry.path(), top);
  }
}

}  // namespace

Repositories find_repositories(const Path& project) {
  Repositories found{.tops = {project}};  // Even if it is no repository yet, a command may make it one.
  Path top = project;
  while (!is_there(top / ".git") && top.has_relative_path()) top = top.parent_path();
  if (const Path git_folder = git_folder_of(top); is_there(git_folder / "HEAD") && belongs_to(git_folder, top)) {
    found.own_git_folders.push_back(git_folder);
    const Path common = common_folder_of(git_folder);
    if (git_folder.parent_path() == common / "worktrees") found.own_git_folders.push_back(common);
    if (top != project) found.tops.push_back(top);
  }
  add_nested_tops(found.tops, project, kNestedRepositoryDepth);
  return found;
}

std::vector<Path> git_control_paths(const Path& top) {
  std::vector<Path> paths;
  if (!is_folder(top / ".git")) paths.push_back(top / ".git");
  const Path common = common_folder_of(git_folder_of(top));
  add_control_paths(paths, common, top);
  if (!is_there(common / "config")) return paths;
  add_configured_paths(paths, Path(variable("HOME")) / ".gitconfig", top);
  add_inner_git_folders(paths, common / "modules", top);
  add_inner_git_folders(paths, common / "worktrees", top);
  return paths;
}

bool remove_planted_commondir(const Path& top) {
  const Path git_folder = git_folder_of(top);
  const bool is_linked_worktree = git_folder.parent_path().filename() == "worktrees";
  const Path file = (is_linked_worktree ? common_folder_of(git_folder) : git_folder) / "commondir";
  if (std::error_code ignored; !fs::exists(fs::symlink_status(file, ignored))) return false;
  return fs::remove_all(file) > 0;
}

}  // namespace sandbox
