// The part of git that memory needs, on libgit2. The user's own git config is not read.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "memory/tree.hpp"

struct git_repository;

namespace sleeptime {

/// In hex. Empty stands for none.
using CommitId = std::string;

struct Commit {
  CommitId id;
  std::vector<CommitId> parents;
  std::string author;
  std::int64_t time_ms = 0;
  std::string message;

  std::string short_id() const { return id.substr(0, 7); }
  std::string subject() const { return message.substr(0, message.find('\n')); }
  CommitId first_parent() const { return parents.empty() ? "" : parents.front(); }
  /// The words after each `name:` that starts a line below the subject.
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

class Repository {
 public:
  /// With the branch main and LF line ends.
  static Repository create(const Path& folder);
  static Repository open(const Path& folder);

  /// A ref, a commit's id or the like. Empty if there is no such commit.
  CommitId resolve(const std::string& revision) const;
  Commit commit(const CommitId& id) const;
  /// Its regular files.
  Tree tree(const CommitId& id) const;
  /// One of them. No value if the commit has no such file.
  std::optional<std::string> file(const CommitId& id, const std::string& path) const;
  /// The commits that `tips` lead to, children first, until `visit` returns false.
  void walk(const std::vector<CommitId>& tips, const std::function<bool(const Commit&)>& visit) const;
  CommitId merge_base(const CommitId& one, const CommitId& other) const;

  /// Moves no ref. What the first parent has that is no regular file stays.
  CommitId write_commit(const Tree& tree, const std::vector<CommitId>& parents, const std::string& author,
                        const std::string& message);

  Strings refs(const std::string& prefix) const;
  /// False if the ref is no longer at `expected`.
  bool swap_ref(const std::string& name, const CommitId& expected, const CommitId& id);
  void set_ref(const std::string& name, const CommitId& id);
  void delete_ref(const std::string& name);

  bool is_on_main() const;
  /// Whether a merge, a revert or the like was begun with git itself and not finished.
  bool is_amid_operation() const;
  /// Paths that differ from HEAD, in the index or on disk. Of untracked files, only those that could be memory.
  Strings uncommitted() const;
  bool is_index_at(const CommitId& id) const;
  void reset_index(const CommitId& id);

  /// On a new branch of the same name, at HEAD.
  void add_worktree(const std::string& name, const Path& folder);

  std::string config(const std::string& key) const;
  /// An empty value removes the key.
  void set_config(const std::string& key, const std::string& value);

 private:
  explicit Repository(git_repository* repository);

  std::shared_ptr<git_repository> repository_;
};

}  // namespace sleeptime
