// FileWalk descends the folders, and an IgnoreScope follows it with the ignore rules that hold at each place. A walk
// that starts inside a repository first loads the rules from the top down to its start. A nested repository gets a
// scope of its own.
#include "tools/file_walk.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

#include <strings.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "tools/git_files.hpp"
#include "tools/ignore_rules.hpp"

namespace piso {
namespace {

constexpr std::size_t kMaxIgnoreFileBytes = 4 << 20;

/// These three questions are answered from the folder's listing, without a system call for each file.
fs::file_type type_of(const fs::directory_entry& entry) {
  std::error_code ignored;
  if (entry.is_symlink(ignored)) return fs::file_type::symlink;
  if (entry.is_directory(ignored)) return fs::file_type::directory;
  return entry.is_regular_file(ignored) ? fs::file_type::regular : fs::file_type::unknown;
}

/// The top of the repository that holds `start`, or `start` itself if there is none.
Path repository_top(const Path& start, const Path& ceiling) {
  std::error_code ignored;
  for (Path folder = start;; folder = folder.parent_path()) {
    if (fs::exists(folder / ".git", ignored) || folder == ceiling) return folder;
    if (!folder.has_relative_path()) return start;
  }
}

/// Where a walk is in one repository, or in a folder outside any, and what git ignores there.
class IgnoreScope {
 public:
  IgnoreScope(Path top, bool reads_git_files) : top_(std::move(top)) {
    std::error_code ignored;
    if (!reads_git_files || !fs::exists(top_ / ".git", ignored)) {
      tracked_.emplace();
      return;
    }
    for (const Path& file : git_exclude_files(top_)) load_rules(file);
  }

  /// Takes in the .gitignore of the folder where the walk is, until `forget_gitignore`. git follows no link to one.
  void load_gitignore(const Path& folder) {
    std::error_code ignored;
    if (fs::is_regular_file(fs::symlink_status(folder / ".gitignore", ignored))) load_rules(folder / ".gitignore");
  }
  void forget_gitignore() { rules_.leave(place_.size()); }

  void enter(const std::string& name) { place_.push_back(name); }
  void leave() { place_.pop_back(); }

  bool matches_a_rule(bool is_folder) const { return rules_.ignores(place_, is_folder); }

  /// Whether git tracks this path or one below it, which it then does not ignore.
  bool is_tracked() {
    if (!tracked_) tracked_ = git_tracked_paths(top_);
    const std::string path = join(place_, "/");
    const auto below = std::ranges::lower_bound(*tracked_, path + '/');
    return std::ranges::binary_search(*tracked_, path) || (below != tracked_->end() && below->starts_with(path + '/'));
  }

 private:
  void load_rules(const Path& file) {
    try {
      rules_.add(read_file(file, kMaxIgnoreFileBytes), place_.size());
    } catch (const Error&) {  // As in git, a file that cannot be read ignores nothing.
    }
  }

  Path top_;
  PathParts place_;
  IgnoreRules rules_;
  std::optional<std::vector<std::string>> tracked_;  ///< They are read when the first rule matches.
};

class FileWalk {
 public:
  FileWalk(const std::function<bool(const WalkEntry&)>& visit, const WalkLimits& limits)
      : visit_(visit),
        ceiling_(limits.ceiling.empty() ? Path() : fs::weakly_canonical(limits.ceiling)),
        depth_(limits.depth) {}

  void run(const Path& start) {
    Path folder = repository_top(start, ceiling_);
    IgnoreScope scope(folder, ceiling_.empty());
    for (const Path& name : start.lexically_relative(folder)) {
      if (name == ".") break;
      scope.load_gitignore(folder);
      folder /= name;
      scope.enter(name);
    }
    visit_entries(start, list_folder(start), scope, false);
  }

 private:
  static std::vector<FolderEntry> entries_if_readable(const Path& folder) {
    try {
      return list_folder(folder);
    } catch (const Error&) {
      return {};
    }
  }

  void visit_entries(const Path& folder, const std::vector<FolderEntry>& entries, IgnoreScope& scope,
                     bool is_in_ignored) {
    if (std::ranges::count(entries, ".gitignore", &FolderEntry::name) > 0) scope.load_gitignore(folder);
    for (const auto& [name, type] : entries) {
      if (stopped_) break;
      if (name == ".git") continue;
      const bool is_folder = type == fs::file_type::directory;
      scope.enter(name);
      from_start_.push_back(name);
      if (const bool is_ignored = is_in_ignored || scope.matches_a_rule(is_folder); !is_ignored || scope.is_tracked()) {
        stopped_ = !visit_({folder / name, from_start_, type});
        if (!stopped_ && is_folder && from_start_.size() < depth_) descend(folder / name, scope, is_ignored);
      }
      scope.leave();
      from_start_.pop_back();
    }
    scope.forget_gitignore();
  }

  void descend(const Path& folder, IgnoreScope& scope, bool is_ignored) {
    const std::vector<FolderEntry> entries = entries_if_readable(folder);
    if (std::ranges::count(entries, ".git", &FolderEntry::name) == 0) {
      return visit_entries(folder, entries, scope, is_ignored);
    }
    IgnoreScope own_scope(folder, ceiling_.empty());  // No rule of the outer repository reaches into this one.
    visit_entries(folder, entries, own_scope, false);
  }

  const std::function<bool(const WalkEntry&)>& visit_;
  Path ceiling_;
  std::size_t depth_;
  PathParts from_start_;
  bool stopped_ = false;
};

}  // namespace

std::vector<FolderEntry> list_folder(const Path& folder) {
  std::vector<FolderEntry> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    entries.push_back({entry->path().filename(), type_of(*entry)});
  }
  if (error) throw Error("cannot list {}: {}", folder.native(), error.message());
  std::ranges::sort(entries, [](const FolderEntry& a, const FolderEntry& b) {
    const int order = strcasecmp(a.name.c_str(), b.name.c_str());
    return order != 0 ? order < 0 : a.name < b.name;
  });
  return entries;
}

void walk_files(const Path& start, const std::function<bool(const WalkEntry&)>& visit, const WalkLimits& limits) {
  FileWalk(visit, limits).run(start);
}

}  // namespace piso
