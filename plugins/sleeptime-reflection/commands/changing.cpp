#include <algorithm>
#include <set>

#include "commands/memory_command.hpp"
#include "memory/merge.hpp"
#include "support/secrets.hpp"

namespace sleeptime {
namespace {

constexpr const char* kRejectedRefs = "refs/piso/rejected/";

std::string describe_change(const Repository& repository, const CommitId& id) {
  if (id.empty()) return "Nothing changed.\n";
  const Commit commit = repository.commit(id);
  return fmt::format("{}\n{}", headline(commit), diff_of(repository, commit));
}

/// So that undoing again goes further back.
Commit last_not_undone(const Repository& repository) {
  std::set<CommitId> undone;
  Commit commit = named_commit(repository, kMainRef);
  for (; !commit.parents.empty(); commit = repository.commit(commit.first_parent())) {
    const std::vector<Strings> undoes = commit.trailers("Undoes");
    if (undone.contains(commit.id)) continue;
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
    tree = merge_trees(repository.tree(target.id), tree, repository.tree(target.first_parent()));
    return fmt::format("revert: {}\n\nUndoes: {}\n", target.subject(), target.id);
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

std::string forget_lines(const MemoryCall& call) {
  const std::string unwanted = call.text("the text to forget");
  MemoryWriter memory(call.agent);
  const CommitId id = memory.change(kUserAuthor, [&](Tree& tree) {
    std::size_t count = 0;
    for (auto& [path, bytes] : tree) {
      const Document document = Document::parse(bytes);
      Strings lines = lines_of(document.body);
      const std::size_t removed = is_stray(path) ? 0 : std::erase_if(lines, [&](const std::string& line) {
        return contains(to_lower(line), to_lower(unwanted));
      });
      if (removed > 0) bytes = document.front_matter + join(lines, "\n") + (lines.empty() ? "" : "\n");
      count += removed;
    }
    return fmt::format("forget: {} line(s)\n", count);
  });
  if (id.empty()) fail("no line of memory has \"{}\"", unwanted);
  return describe_change(memory.repository(), id);
}

std::string review_held(const MemoryCall& call) {
  Strings words = call.words;
  const bool accepts = std::erase(words, "--accept") > 0;
  const bool rejects = std::erase(words, "--reject") > 0;
  if ((accepts && rejects) || words.size() > 1) fail("give --accept or --reject, and at most one commit");

  MemoryWriter memory(call.agent);
  Repository& repository = memory.repository();
  std::string report;
  for (const std::string& ref : repository.refs(kHeldRefs)) {
    const Commit commit = named_commit(repository, ref);
    if (!words.empty() && !commit.id.starts_with(words[0])) continue;
    report += fmt::format("{}{}\n{}",
                          accepts   ? "Accepted "
                          : rejects ? "Rejected "
                                    : "",
                          headline(commit), diff_of(repository, commit));
    try {
      if (accepts) {
        memory.merge(commit.id, kUserAuthor, fmt::format("merge(reflection): accept {}\n", commit.short_id()));
      }
    } catch (const Conflict& conflict) {
      fail("{} stays held: {}", commit.short_id(), conflict.what());
    }
    // It stays reachable, since its watermarks still count.
    if (rejects) repository.set_ref(kRejectedRefs + commit.id, commit.id);
    if (accepts || rejects) repository.delete_ref(ref);
  }
  if (report.empty() && !words.empty()) fail("no held change is {}", words[0]);
  if (report.empty()) return "Nothing is waiting for review.\n";
  return accepts || rejects
             ? report
             : report + "\n`piso memory review --accept` or `--reject` decides, for all or for one COMMIT.\n";
}

}  // namespace sleeptime
