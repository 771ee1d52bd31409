// This reads git's files itself, since it runs at every start and libgit2 is slow to load.
#include "agent/place.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <iterator>
#include <set>
#include <tuple>

#include <fcntl.h>
#include <sys/stat.h>

namespace sleeptime {
namespace {

/// Inode numbers are used again, so only with its time of birth does one tell that a folder has moved.
constexpr char kBirthMark = '@';

std::string folder_id_of(const Path& folder) {
  struct statx status{};
  if (statx(AT_FDCWD, folder.c_str(), 0, STATX_INO | STATX_BTIME, &status) != 0) return {};
  const auto [inode, seconds, nanoseconds] =
      std::tuple(status.stx_ino, status.stx_btime.tv_sec, status.stx_btime.tv_nsec);
  if ((status.stx_mask & STATX_BTIME) == 0 || seconds == 0) return std::to_string(inode);
  return fmt::format("{}{}{}.{}", inode, kBirthMark, seconds, nanoseconds);
}

/// A repository whose files the user may not read is still known by its path.
std::string git_file(const Path& file) { return read_if_allowed(file).value_or(""); }

/// For a linked worktree, the folder of the main repository.
Path common_git_folder(const Path& root) {
  const std::string link = git_file(root / ".git");
  if (!link.starts_with("gitdir:")) return root / ".git";
  const Path own = root / trim(std::string_view(link).substr(7));
  const std::string common = git_file(own / "commondir");
  std::error_code unreadable;
  return common.empty() ? own : fs::weakly_canonical(own / trim(common), unreadable);
}

/// `host/path`, the same for ssh and https, and without credentials.
std::string remote_of(std::string url) {
  if (const std::size_t scheme = url.find("://"); scheme != std::string::npos) url.erase(0, scheme + 3);
  url.erase(0, url.substr(0, url.find('/')).rfind('@') + 1);
  while (url.ends_with('/')) url.pop_back();
  if (url.ends_with(".git")) url.resize(url.size() - 4);
  return to_lower(replace_all(url, ":", "/"));
}

Strings remotes_in(const Path& git_folder) {
  Strings remotes;
  std::string section;
  for (const std::string& raw : lines_of(git_file(git_folder / "config"))) {
    const std::string_view line = trim(raw);
    const std::size_t equals = line.find('=');
    if (line.starts_with('[')) section = line;
    if (!section.starts_with("[remote ") || equals == std::string_view::npos) continue;
    if (trim(line.substr(0, equals)) != "url") continue;
    const std::string remote = remote_of(std::string(trim(line.substr(equals + 1))));
    if (!remote.empty()) remotes.insert(section == "[remote \"origin\"]" ? remotes.begin() : remotes.end(), remote);
    section.clear();  // Further URLs are only pushed to.
  }
  return remotes;
}

bool has_whole_history(const Path& git_folder) {
  std::error_code unreadable;
  return !fs::exists(git_folder / "shallow", unreadable) &&
         (fs::exists(git_folder / "packed-refs", unreadable) || !entries_of(git_folder / "refs/heads").empty());
}

/// The folder that stands for a repository and all its worktrees.
Path repository_path(const Path& root, const Path& git_folder) {
  if (git_folder.filename() == ".git" || git_folder.filename() == ".bare") return git_folder.parent_path();
  std::error_code unreadable;
  const bool is_bare = contains(git_file(git_folder / "config"), "bare = true");
  return is_bare ? fs::weakly_canonical(git_folder, unreadable) : root;
}

std::vector<Path> worktrees_in(const Path& git_folder) {
  std::vector<Path> roots;
  for (const Path& record : entries_of(git_folder / "worktrees")) {
    roots.push_back((record / trim(git_file(record / "gitdir"))).lexically_normal().parent_path());
  }
  return roots;
}

/// The names that a repository has on servers. A remote that is a path only tells what some folder was called.
std::set<Path> published_names(const Place& place) {
  std::set<Path> names;
  for (const std::string& remote : place.remotes) {
    if (!remote.starts_with('/') && !remote.starts_with('.')) names.insert(Path(remote).filename());
  }
  return names;
}

/// The host reports a path with U+FFFD for each byte that is not UTF-8. This recovers the real one from the current
/// folder.
Path as_on_disk(const Path& told) {
  if (!contains(told.native(), "\uFFFD")) return told;
  const auto ascii_of = [](std::string path) {
    std::erase_if(path, [](unsigned char c) { return c >= 0x80; });
    return path;
  };
  std::error_code gone;
  const Path current = fs::current_path(gone);
  return ascii_of(current) == ascii_of(told) ? current : told;
}

bool holds_home(const Path& folder) {
  const char* home = std::getenv("HOME");
  std::error_code unreadable;
  for (Path above = fs::canonical(home != nullptr ? home : "", unreadable); above.has_relative_path();
       above = above.parent_path()) {
    if (fs::equivalent(above, folder, unreadable)) return true;
  }
  return false;
}

}  // namespace

bool Place::is_same_folder(const Place& earlier) const {
  return folder_id == earlier.folder_id && (path == earlier.path || folder_id.find(kBirthMark) != std::string::npos);
}

bool Place::is_sibling_of(const Place& other) const {
  if (first_commit.empty() || first_commit != other.first_commit) return false;
  // A fork keeps its name, or has the original among its remotes.
  const std::set<Path> names = published_names(*this);
  const std::set<Path> other_names = published_names(other);
  return !names.empty() && !other_names.empty() && std::ranges::find_first_of(names, other_names) == names.end();
}

bool Place::is_same_repository(const Place& other) const {
  if (is_split_off || other.is_split_off) return false;
  if (first_commit.empty() || other.first_commit.empty()) {
    return std::ranges::find_first_of(remotes, other.remotes) != remotes.end();
  }
  return first_commit == other.first_commit && !is_sibling_of(other);
}

Place Place::from_json(const Json& json) {
  return {.path = json["path"].string(),
          .folder_id = json["folderId"].string(),
          .first_commit = json["firstCommit"].string(),
          .remotes = json["remotes"].strings(),
          .keys = json["keys"].strings(),
          .is_split_off = json["splitOff"].boolean()};
}

Json Place::json() const {
  return {{"path", path.native()}, {"folderId", folder_id}, {"firstCommit", first_commit},
          {"remotes", remotes},    {"keys", keys},          {"splitOff", is_split_off}};
}

Place plain_place(const Path& folder) { return {.path = folder, .folder_id = folder_id_of(folder)}; }

Location location_of(const Path& folder) {
  const Path cwd = as_on_disk(folder);
  std::vector<Path> other_paths;
  if (cwd != folder) other_paths.push_back(folder);
  std::error_code unreadable;
  for (Path root = cwd; root.has_relative_path(); root = root.parent_path()) {
    if (!fs::exists(root / ".git", unreadable)) continue;
    if (root != cwd && holds_home(root)) break;
    const Path git_folder = common_git_folder(root);
    Place place = plain_place(repository_path(root, git_folder));
    place.remotes = remotes_in(git_folder);
    if (git_folder.filename() != ".git") std::ranges::copy(worktrees_in(git_folder), std::back_inserter(other_paths));
    return {.cwd = cwd,
            .root = root,
            .git_folder = git_folder,
            .history_id = has_whole_history(git_folder) ? folder_id_of(git_folder) : "",
            .other_paths = other_paths,
            .place = place};
  }
  return {.cwd = cwd, .root = cwd, .other_paths = other_paths, .place = plain_place(cwd)};
}

std::string key_of(const Path& path_or_remote) {
  std::string name = shorten(path_or_remote.filename().native(), 40);
  for (char& c : name) {
    if (static_cast<unsigned char>(c) < 0x80 && std::isalnum(c) == 0) c = '-';
  }
  return fmt::format("{}-{}", is_text(name) ? name : "project", digest_of(path_or_remote.native()).substr(8));
}

}  // namespace sleeptime
