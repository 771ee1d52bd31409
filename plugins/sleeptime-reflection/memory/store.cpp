#include "memory/store.hpp"

#include <algorithm>
#include <iterator>
#include <thread>

#include "memory/checkout.hpp"
#include "memory/merge.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

FileLock lock_memory(const Agent& agent) { return FileLock::acquire(agent / "memory-operation.lock"); }

FileLock create_and_lock(const Agent& agent) {
  ensure_memory(agent);
  return lock_memory(agent);
}

/// Whether a git process runs in the folder, such as a `git commit` that holds the index's lock while it waits for its
/// message.
bool is_git_at_work_in(const Path& folder) {
  return std::ranges::any_of(entries_of("/proc"), [&](const Path& process) {
    std::error_code gone;
    return fs::read_symlink(process / "exe", gone).filename() == "git" && fs::equivalent(process / "cwd", folder, gone);
  });
}

void require_valid(const Tree& before, const Tree& after) {
  if (const auto violation = find_violation(before, after)) fail("{}", *violation);
}

bool has_memory(const Agent& agent) {
  // Reading comes first, since it throws if access is denied.
  return read_file(agent.memory() / ".git/HEAD") || fs::exists(agent.memory() / ".git");
}

/// A file that comes back, as after an undo, gets the run bit that it had when it was last there.
PathSet executables_after_change(const Repository& repository, const CommitId& tip, const Tree& before,
                                 const Tree& after) {
  PathSet executables = repository.executables(tip);
  for (const std::string& path : changed_paths(before, after)) {
    if (before.contains(path) || !path.starts_with("skills/") || path.ends_with(".md")) continue;
    CommitId last = tip;
    while (!last.empty() && !repository.file(last, path)) last = repository.commit(last).first_parent();
    if (repository.executables(last).contains(path)) executables.insert(path);
  }
  return executables;
}

}  // namespace

void ensure_memory(const Agent& agent) {
  if (has_memory(agent)) return;
  const FileLock lock = lock_memory(agent);
  if (has_memory(agent)) return;
  if (!entries_of(agent.memory()).empty()) {
    fail("{} is not a git repository: move it away, or run `git init -b main` in it", agent.memory().string());
  }

  const Path draft = agent / "memory-draft";
  remove_quietly(draft);
  make_folder(draft);
  Repository repository = Repository::create(draft);
  const Tree tree = initial_tree();
  for (const auto& [path, content] : tree) write_file(draft / path, content);
  const CommitId first = repository.write_commit(tree, {}, "piso", "chore: start the memory\n");
  repository.set_ref(kMainRef, first);
  repository.reset_index(first);
  give_to_owner(draft);
  fs::rename(draft, agent.memory());
}

Repository open_memory(const Agent& agent) {
  ensure_memory(agent);
  return Repository::open(agent.memory());
}

std::string find_obstacle(const Agent& agent) try {
  MemoryWriter(agent).require_clean();
  return {};
} catch (const piso::sdk::Error& error) {
  return error.what();
}

MemoryWriter::MemoryWriter(const Agent& agent)
    : folder_(agent.memory()), lock_(create_and_lock(agent)), repository_(Repository::open(folder_)) {
  clear_stale_locks();
  replace_unreadable_index();
  Checkout(folder_, repository_).finish_interrupted(head());
}

CommitId MemoryWriter::head() const {
  CommitId id = repository_.resolve(kMainRef);
  if (id.empty()) fail("{} has no commit on the branch main", folder_.string());
  return id;
}

void MemoryWriter::clear_stale_locks() const {
  std::vector<Path> files = entries_of(folder_ / ".git");
  files.insert(files.end(), fs::recursive_directory_iterator(folder_ / ".git/refs"),
               fs::recursive_directory_iterator());
  for (const Path& file : files) {
    if (file.extension() != ".lock") continue;
    // Other programs hold one for a moment.
    for (int tries = 0; tries < 50 && fs::exists(file) && !is_older_than(file, std::chrono::seconds(1)); ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    if (!fs::exists(file)) continue;
    if (is_git_at_work_in(folder_)) throw DirtyMemory("git is at work in " + folder_.string());
    remove_quietly(file);
  }
}

/// Some settings make the user's git write an index that libgit2 cannot read. What was staged is in the files too, so
/// no edit is lost.
void MemoryWriter::replace_unreadable_index() {
  if (!repository_.has_unreadable_index()) return;
  for (const char* setting : {"core.splitIndex", "index.skipHash"}) repository_.set_config(setting, "false");
  fs::rename(folder_ / ".git/index", folder_ / ".git/index.unreadable");
  repository_.reset_index(repository_.resolve("HEAD"));
}

void MemoryWriter::require_clean() const {
  if (!repository_.is_on_main()) {
    throw DirtyMemory(fmt::format("memory is not on its branch; run `git switch main` in {}", folder_.string()));
  }
  if (repository_.is_amid_operation()) {
    throw DirtyMemory(fmt::format("a git operation in {} is unfinished", folder_.string()));
  }
  const Strings paths = repository_.uncommitted();
  if (paths.empty()) return;
  throw DirtyMemory(fmt::format("memory has uncommitted edits in {}; `piso memory commit` keeps them",
                                shorten(join(paths, ", "), 200)));
}

CommitId MemoryWriter::advance(const std::function<CommitId(const CommitId&)>& propose) {
  for (int tries = 0; tries < 50; ++tries) {
    require_clean();
    const CommitId tip = head();
    CommitId next = propose(tip);
    if (next == tip) return {};
    if (Checkout(folder_, repository_).move_main(tip, next)) return next;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  fail("another program keeps changing {}", folder_.string());
}

CommitId MemoryWriter::change(const std::string& author, const std::function<std::string(Tree&)>& edit_and_describe) {
  return advance([&](const CommitId& tip) {
    const Tree before = repository_.tree(tip);
    Tree after = before;
    const std::string message = edit_and_describe(after);
    require_valid(before, after);
    if (after == before) return tip;
    return repository_.write_commit(after, {tip}, author, message,
                                    executables_after_change(repository_, tip, before, after));
  });
}

CommitId MemoryWriter::note(const std::string& author, const std::string& message) {
  return advance(
      [&](const CommitId& tip) { return repository_.write_commit(repository_.tree(tip), {tip}, author, message); });
}

CommitId MemoryWriter::merge(const CommitId& theirs, const std::string& author, const std::string& message) {
  return merge_with(theirs, author, message, [](const Tree& ours, const Tree& merged) {
    if (const auto violation = find_violation(ours, merged)) throw Conflict("after a merge, " + *violation);
  });
}

CommitId MemoryWriter::merge_without_rules(const CommitId& theirs, const std::string& author,
                                           const std::string& message) {
  return merge_with(theirs, author, message, [](const Tree&, const Tree&) {});
}

CommitId MemoryWriter::merge_with(const CommitId& theirs, const std::string& author, const std::string& message,
                                  const std::function<void(const Tree&, const Tree&)>& check) {
  return advance([&](const CommitId& tip) {
    const CommitId base = repository_.merge_base(tip, theirs);
    if (base == theirs) return tip;
    const Tree ours = repository_.tree(tip);
    const Tree merged = merge_trees(repository_.tree(base), ours, repository_.tree(theirs));
    check(ours, merged);
    if (base == tip) return theirs;
    const PathSet executables =
        merge_path_sets(repository_.executables(base), repository_.executables(tip), repository_.executables(theirs));
    return repository_.write_commit(merged, {tip, theirs}, author, message, executables);
  });
}

CommitId MemoryWriter::commit_edits() {
  if (!repository_.is_on_main() || repository_.is_amid_operation()) require_clean();
  const CommitId tip = head();
  const Tree before = repository_.tree(tip);
  const Strings paths = repository_.uncommitted();
  Tree after = before;
  for (const std::string& path : paths) {
    after.erase(path);
    if (fs::is_symlink(folder_ / path)) fail("{} is a link, and memory holds only files", path);
    const std::optional<std::string> bytes = read_file(folder_ / path);
    if (bytes) after[path] = *bytes;
  }
  // The user need not write front matter, so each file is checked as if it had been there without any.
  Tree baseline = before;
  for (const std::string& path : paths) {
    if (Document::parse(text_in(after, path)).front_matter.empty()) {
      baseline[path] = Document::parse(baseline[path]).body;
    }
    baseline.try_emplace(path);
  }
  require_valid(baseline, after);

  // git ignores the run bit on disk here, since file systems differ in it. So a file on disk can add the bit, and only
  // the index can take it away.
  PathSet executables = repository_.staged_executables();
  executables.merge(executables_on_disk(folder_, after));
  std::erase_if(executables, [&](const std::string& path) { return !after.contains(path); });
  PathSet changed(paths.begin(), paths.end());
  std::ranges::set_symmetric_difference(executables, repository_.executables(tip),
                                        std::inserter(changed, changed.end()));
  if (after == before && executables == repository_.executables(tip)) {
    repository_.reset_index(tip);
    return {};
  }

  const std::string message = fmt::format("edit: {}\n", one_line(join({changed.begin(), changed.end()}, ", "), 100));
  CommitId next = repository_.write_commit(after, {tip}, kUserAuthor, message, executables);
  if (!Checkout(folder_, repository_).move_main_to_files(tip, next)) fail("memory has just changed; try again");
  return next;
}

void MemoryWriter::hold(const CommitId& id) {
  repository_.set_ref(fmt::format("{}{}-{}", kHeldRefs, now_ms(), id.substr(0, 7)), id);
}

}  // namespace sleeptime
