// An agent's memory is a git repository whose branch main is checked out, so that the user can edit the files. Readers
// use commits and need no lock. Every change goes through a MemoryWriter, which makes a commit from a Tree in memory
// and only then moves main and the files (memory/checkout.hpp). It refuses to move main over edits that the user has
// not committed.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "agent/agent.hpp"
#include "memory/git.hpp"

namespace sleeptime {

inline constexpr const char* kHeldRefs = "refs/piso/held/";
inline constexpr const char* kUserAuthor = "User";
inline constexpr const char* kReflectorAuthor = "Reflection Subagent";

/// Memory has edits that the user has not committed.
class DirtyMemory : public piso::sdk::Error {
  using Error::Error;
};

/// Makes the repository, with its first commit, unless it is there. It appears whole or not at all.
void ensure_memory(const Agent& agent);
/// Opens memory for reading, which needs no lock. It is made if it is not there yet.
Repository open_memory(const Agent& agent);

/// Why memory cannot be changed now, for the user. It is empty if it can. This works where the user may only read.
std::string find_obstacle(const Agent& agent);

/// The right to change an agent's memory: it holds the memory-operation lock, so keep it only briefly.
///
/// A new writer first sweeps up after any that crashed: it removes git's stale locks, and finishes an interrupted
/// checkout (memory/checkout.hpp). When root writes to another user's memory, all that it made is given to that user.
class MemoryWriter {
 public:
  explicit MemoryWriter(const Agent& agent);
  MemoryWriter(const MemoryWriter&) = delete;
  MemoryWriter& operator=(const MemoryWriter&) = delete;
  ~MemoryWriter() { give_to_owner(folder_); }

  Repository& repository() { return repository_; }
  CommitId head() const;
  /// Throws DirtyMemory if there are uncommitted edits, an unfinished git operation, or another branch checked out.
  void require_clean() const;

  /// Commits what `edit_and_describe` makes of the files, with the message that it returns. It is called again if main
  /// moves meanwhile. Returns the commit, which is empty if nothing changed. Throws if the result breaks a rule.
  CommitId change(const std::string& author, const std::function<std::string(Tree&)>& edit_and_describe);
  /// Puts a commit that changes no file on main, for the sake of its message.
  CommitId note(const std::string& author, const std::string& message);
  /// Brings a commit into main, with a merge commit where it must. Returns the new tip, which is empty if main had that
  /// commit already. Throws a Conflict.
  CommitId merge(const CommitId& theirs, const std::string& author, const std::string& message);
  /// The same for another machine's main, which is held to no rule: its files may be the user's own, and a refusal
  /// would keep the machines apart for good.
  CommitId merge_without_rules(const CommitId& theirs, const std::string& author, const std::string& message);
  /// Commits the files as the user left them, if they are valid. Empty if nothing changed.
  CommitId commit_edits();
  /// Keeps a commit aside for the user's review.
  void hold(const CommitId& id);

 private:
  /// `propose` gives the new tip for the one that it is given, and is asked again if main has moved meanwhile.
  CommitId advance(const std::function<CommitId(const CommitId&)>& propose);
  CommitId merge_with(const CommitId& theirs, const std::string& author, const std::string& message,
                      const std::function<void(const Tree& ours, const Tree& merged)>& check);
  void clear_stale_locks() const;
  void replace_unreadable_index();

  Path folder_;
  FileLock lock_;
  Repository repository_;
};

}  // namespace sleeptime
