// Moves main together with the files and the index, so that a crash at any point can be made good.
//
// The steps are: record the intent (`from to`, in .git/piso-checkout), swap the ref, write the files, reset the index,
// remove the record. Only that record shows a crash. An index that is behind main does not, since it is also what the
// user leaves by staging an older version of a file.
#pragma once

#include <optional>

#include "memory/git.hpp"

namespace sleeptime {

/// Whoever uses it must hold the memory-operation lock, as a MemoryWriter does.
class Checkout {
 public:
  Checkout(const Path& folder, Repository& repository);

  /// Returns false, and changes nothing, if main is no longer at `from`.
  bool move_main(const CommitId& from, const CommitId& to);
  /// The same for a commit that was made from the files on disk, which stay as they are.
  bool move_main_to_files(const CommitId& from, const CommitId& to);
  /// Finishes the move to `tip` that a crash interrupted, if there is one. What the user has edited since is kept.
  void finish_interrupted(const CommitId& tip);

 private:
  struct Intent {
    CommitId from;  ///< The commit whose files were on disk.
    CommitId to;
    fs::file_time_type time;  ///< When it was recorded. A file with a later time was written by the user.
  };

  bool move(const CommitId& expected, const CommitId& on_disk, const CommitId& to);
  std::optional<Intent> recorded_intent() const;
  void write_files(const Intent& intent) const;

  Path root_;
  Path record_;
  Repository& repository_;
};

}  // namespace sleeptime
