// The part of git that memory needs, on libgit2. The user's own git config is not read.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "memory/tree.hpp"

struct git_repository;

namespace sleeptime {

inline constexpr const char* kMainRef = "refs/heads/main";

/// An id in hex. An empty one stands for no commit.
using CommitId = std::string;

/// Paths of files in a tree.
using PathSet = std::set<std::string>;

struct Commit {
  CommitId id;
  std::vector<CommitId> parents;
  std::string author;
  std::int64_t time_ms = 0;
  std::string message;
  bool is_by_release_1_0 = false;

  std::string short_id() const { return id.substr(0, 7); }
  std::string subject() const { return message.substr(0, message.find('\n')); }
  CommitId first_parent() const { return parents.empty() ? "" : parents.front(); }
  /// Returns, for each line below the subject that starts with `name:`, the words that follow.
  std::vector<Strings> trailers(std::string_view name) const;
};

/// Lines `start` to `start + count` of the old text, from 0, give way to `added`.
struct Hunk {
  std::size_t start = 0;
  std::size_t count = 0;
  Strings added;
};

std::vector<Hunk> diff_lines(const Strings& before, const Strings& after);
/// A unified diff.
std::string diff_trees(const Tree& before, const Tree& after);

/// Where the history of any repository begins, along the first parents of its HEAD. It is empty if that is more than
/// `most_commits` back, or if libgit2 cannot read the repository.
CommitId find_first_commit(const Path& git_folder, int most_commits);

/// Whether a file is a skill's and begins with `#!`. It can always be run, since the run bit is lost in many ways: the
/// reflector's `write` cannot set it, `git add` ignores it in memory, and release 1.0 drops it.
bool is_skill_script(std::string_view path, std::string_view bytes);
/// Those of `files` that are a skill's and have the run bit in `folder`.
PathSet executables_on_disk(const Path& folder, const Tree& files);

class Repository {
 public:
  /// Makes a repository whose branch is main and whose line ends are LF.
  static Repository create(const Path& folder);
  static Repository open(const Path& folder);

  /// Returns the commit that a ref, an id or the like names. The result is empty if there is none.
  CommitId resolve(const std::string& revision) const;
  Commit commit(const CommitId& id) const;
  /// Returns the commit's regular files. An empty id gives none.
  Tree tree(const CommitId& id) const;
  /// Returns the commit's files that have the run bit.
  PathSet executables(const CommitId& id) const;
  /// The symbolic links and submodules of a commit, which are not among its files.
  PathSet links(const CommitId& id) const;
  /// One file. No value if the commit has no such file.
  std::optional<std::string> file(const CommitId& id, const std::string& path) const;
  /// The commits that `tips` lead to, children first, until `visit` returns false.
  void walk(const std::vector<CommitId>& tips, const std::function<bool(const Commit&)>& visit) const;
  CommitId merge_base(const CommitId& one, const CommitId& other) const;

  /// Writes a commit and moves no ref. The first parent's links and submodules are kept. `executables` get the run bit,
  /// and so does a skill's script that has changed. Without `executables`, files keep the bit that they have in the
  /// first parent.
  CommitId write_commit(const Tree& tree, const std::vector<CommitId>& parents, const std::string& author,
                        const std::string& message, const std::optional<PathSet>& executables = std::nullopt);

  Strings refs(const std::string& prefix) const;
  /// Moves the ref to `id`. Returns false, and moves nothing, if it is locked or no longer at `expected`.
  bool swap_ref(const std::string& name, const CommitId& expected, const CommitId& id);
  void set_ref(const std::string& name, const CommitId& id);
  void delete_ref(const std::string& name);

  bool is_on_main() const;
  /// Whether a merge, a revert or the like was begun with git itself and not finished.
  bool is_amid_operation() const;
  /// Paths that differ from HEAD, in the index or on disk. Of untracked files, only those that could be memory.
  Strings uncommitted() const;
  /// The files that have the run bit in the index.
  PathSet staged_executables() const;
  bool is_index_at(const CommitId& id) const;
  void reset_index(const CommitId& id);
  /// Whether the index is damaged, or in a form that only git itself reads.
  bool has_unreadable_index() const;

  /// Checks HEAD out in `folder`, on a new branch that has the worktree's name.
  void add_worktree(const std::string& name, const Path& folder);

  std::string config(const std::string& key) const;
  /// An empty value removes the key.
  void set_config(const std::string& key, const std::string& value);

 private:
  explicit Repository(git_repository* repository);

  std::shared_ptr<git_repository> repository_;
};

}  // namespace sleeptime
