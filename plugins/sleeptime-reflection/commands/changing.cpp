#include <set>

#include "commands/memory_command.hpp"
#include "memory/merge.hpp"
#include "memory/recent_history.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

/// Passes over undos and what they undid, so that undoing again goes further back.
Commit last_not_undone(const Repository& repository) {
  std::set<CommitId> undone;
  Commit commit = named_commit(repository, kMainRef);
  for (; !commit.parents.empty(); commit = repository.commit(commit.first_parent())) {
    const std::vector<Strings> undoes = commit.trailers("Undoes");
    if (undone.contains(commit.id) || commit.subject().starts_with("reject: ")) continue;
    if (undoes.empty()) break;
    undone.insert(undoes.front().begin(), undoes.front().end());
  }
  return commit;
}

}  // namespace

std::string undo_commit(const MemoryCall& call) {
  MemoryWriter memory(call.agent);
  const Repository& repository = memory.repository();
  const Commit target =
      call.words.empty() ? last_not_undone(repository) : named_commit(repository, call.text("the commit"));
  if (target.parents.empty()) fail("there is nothing to undo");
  return describe_change(repository, memory.change(kUserAuthor, [&](Tree& tree) {
    const Tree before = tree;
    tree = merge_trees(repository.tree(target.id), before, repository.tree(target.first_parent()));
    return fmt::format("revert: {}\n\nUndoes: {}\n{}", target.subject(), target.id,
                       withdrawal_trailers(before, tree, now_ms()));
  }));
}

std::string edit_file(const MemoryCall& call) {
  if (call.host.ui().is_interactive()) fail("the editor needs a terminal of its own: run `piso memory edit`");
  Path file = Path(call.words.empty() ? "human.md" : call.text("the file")).lexically_normal();
  if (!file.has_extension()) file += ".md";
  if (file.is_absolute() || is_stray(file.native())) {
    fail("{} is no memory file: give a path such as human.md", file.string());
  }
  ensure_memory(call.agent);
  file = call.agent.memory() / file;
  make_folder(file.parent_path());
  const int code =
      call.host.processes()
          .exec({"sh", "-c", R"(eval "${VISUAL:-${EDITOR:-vi}}" '"$1"')", "sh", file}, {.interactive = true})
          .code;
  if (code != 0) fail("the editor exited with code {}; nothing was committed", code);
  return commit_edits(call);
}

std::string commit_edits(const MemoryCall& call) {
  MemoryWriter memory(call.agent);
  try {
    return describe_change(memory.repository(), memory.commit_edits());
  } catch (const piso::sdk::Error& error) {
    fail("{}. Your edits stay in {}, uncommitted", error.what(), call.agent.memory().string());
  }
}

}  // namespace sleeptime
