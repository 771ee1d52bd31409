// `piso memory ACTION` and `/memory ACTION`. Each action returns what to show.
#pragma once

#include <string>

#include "memory/store.hpp"

namespace sleeptime {

struct MemoryCall {
  Host host;
  Agent agent;
  Settings settings;
  Strings words;  ///< After the action's name.

  /// The words as one text. Throws if there are none.
  std::string text(std::string_view what) const;
  /// Whether it was typed in the terminal, where a person can answer a picker.
  bool is_in_terminal() const;
};

piso::sdk::Lines run_memory_action(MemoryCall call);
std::string memory_usage();

// Looking
std::string show_status(const MemoryCall& call);
std::string show_log(const MemoryCall& call);
std::string show_tree(const MemoryCall& call);
std::string show_file(const MemoryCall& call);
std::string show_diff(const MemoryCall& call);
std::string show_dropped(const MemoryCall& call);
std::string explain_line(const MemoryCall& call);
std::string write_page(const MemoryCall& call);

// Changing
std::string undo_commit(const MemoryCall& call);
std::string edit_file(const MemoryCall& call);
std::string commit_edits(const MemoryCall& call);
std::string forget_lines(const MemoryCall& call);
std::string review_held(const MemoryCall& call);

/// Id, time, author and subject, on one line.
std::string headline(const Commit& commit);
/// The commit's diff against its first parent.
std::string diff_of(const Repository& repository, const Commit& commit);
/// The headline and the diff. An empty id stands for no change.
std::string describe_change(const Repository& repository, const CommitId& id);
/// A text in which the lines of diffs have their colours.
piso::sdk::Lines coloured_diff(std::string_view text);
Tree committed_tree(const Repository& repository);
/// Throws if memory has no such commit.
Commit named_commit(const Repository& repository, const std::string& revision);

}  // namespace sleeptime
