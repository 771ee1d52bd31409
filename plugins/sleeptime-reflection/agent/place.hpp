// The signs by which a folder shows which project it belongs to.
#pragma once

#include <string>

#include "support/files.hpp"
#include "support/text.hpp"

namespace sleeptime {

/// A plain folder, or a repository with all its worktrees. A sign that it lacks is empty.
struct Place {
  Path path;                  ///< Empty if it is on another machine, or if another folder has taken its path.
  std::string folder_id;      ///< It stays the same when the folder is renamed, and no copy has it.
  std::string first_commit;   ///< Where its history begins.
  Strings remotes;            ///< Each as `host/path`. The first is origin, if there is one.
  Strings keys;               ///< The folders under `projects/` that are known to be its own.
  bool is_split_off = false;  ///< The user has said that its first commit and remotes mislead.

  bool operator==(const Place&) const = default;

  bool has_repository_signs() const { return !first_commit.empty() || !remotes.empty(); }
  /// Whether this is the folder that `earlier` was, wherever it lies now.
  bool is_same_folder(const Place& earlier) const;
  /// Whether the two are repositories of different names that began from one template, and so share a first commit.
  bool is_sibling_of(const Place& other) const;
  /// Whether the two are clones, copies or forks of one repository.
  bool is_same_repository(const Place& other) const;

  static Place from_json(const Json& json);
  Json json() const;
};

/// Where a working folder lies.
struct Location {
  Path cwd;
  Path root;                      ///< The top of its worktree. Outside a repository, it is `cwd`.
  Path git_folder;                ///< The one that all worktrees share. It is empty outside a repository.
  std::string history_id;         ///< The folder id of `git_folder`, if that has commits and is no shallow clone.
  std::vector<Path> other_paths;  ///< The worktrees of a bare repository, or `cwd` made valid UTF-8.
  Place place;                    ///< Without its first commit, which is costly to find, and without keys.
};

/// A repository in or above the home folder holds dotfiles, so the folders below its top count as outside it.
Location location_of(const Path& folder);
/// A folder, as if there were no repository.
Place plain_place(const Path& folder);

/// The key that a path or a remote gives: readable, and apart from every other with the same name. Memories hold
/// folders of these names, so it must never change.
std::string key_of(const Path& path_or_remote);

}  // namespace sleeptime
