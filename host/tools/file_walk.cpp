#include "tools/file_walk.hpp"

#include <algorithm>
#include <cstring>

#include <strings.h>

#include "base/error.hpp"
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

class FileWalk {
 public:
  explicit FileWalk(const std::function<bool(const WalkEntry&)>& visit) : visit_(visit) {}

  void run(const Path& start, const Path& ceiling) {
    Path folder = repository_top(start, ceiling);
    if (ceiling.empty()) load_rules(folder / ".git/info/exclude");
    for (const Path& name : start.lexically_relative(folder)) {
      if (name == ".") break;
      load_rules(folder / ".gitignore");
      folder /= name;
      from_top_.push_back(name);
    }
    descend(start, list_folder(start));
  }

 private:
  void load_rules(const Path& file) {
    std::error_code ignored;
    if (!fs::is_regular_file(fs::symlink_status(file, ignored))) return;
    try {
      rules_.add(read_file(file, kMaxIgnoreFileBytes), from_top_.size());
    } catch (const Error&) {  // As in git, a file that cannot be read ignores nothing.
    }
  }

  static std::vector<FolderEntry> entries_if_readable(const Path& folder) {
    try {
      return list_folder(folder);
    } catch (const Error&) {
      return {};
    }
  }

  void descend(const Path& folder, const std::vector<FolderEntry>& entries) {
    load_rules(folder / ".gitignore");
    for (const auto& [name, type] : entries) {
      if (stopped_) break;
      if (name == ".git") continue;
      from_top_.push_back(name);
      from_start_.push_back(name);
      if (!rules_.ignores(from_top_, type == fs::file_type::directory)) enter(folder / name, type);
      from_top_.pop_back();
      from_start_.pop_back();
    }
    rules_.leave(from_top_.size());
  }

  void enter(const Path& path, fs::file_type type) {
    stopped_ = !visit_({path, from_start_, type});
    if (!stopped_ && type == fs::file_type::directory) descend(path, entries_if_readable(path));
  }

  const std::function<bool(const WalkEntry&)>& visit_;
  IgnoreRules rules_;
  PathParts from_top_;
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

void walk_files(const Path& start, const std::function<bool(const WalkEntry&)>& visit, const Path& ceiling) {
  FileWalk(visit).run(start, ceiling.empty() ? ceiling : fs::weakly_canonical(ceiling));
}

}  // namespace piso
