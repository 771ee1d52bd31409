#include "memory/store.hpp"

#include <algorithm>
#include <thread>

#include "memory/merge.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

FileLock lock_memory(const Agent& agent) { return FileLock::acquire(agent / "memory-operation.lock"); }

FileLock create_and_lock(const Agent& agent) {
  ensure_memory(agent);
  return lock_memory(agent);
}

/// Such as a `git commit` that waits for its message, and holds the index's lock meanwhile.
bool is_git_at_work_in(const Path& folder) {
  return std::ranges::any_of(entries_of("/proc"), [&](const Path& process) {
    std::error_code gone;
    return fs::read_symlink(process / "exe", gone).filename() == "git" && fs::equivalent(process / "cwd", folder, gone);
  });
}

void require_valid(const Tree& before, const Tree& after) {
  if (const auto violation = find_violation(before, after)) fail("{}", *violation);
}

}  // namespace

void ensure_memory(const Agent& agent) {
  if (fs::exists(agent.memory() / ".git")) return;
  const FileLock lock = lock_memory(agent);
  if (fs::exists(agent.memory() / ".git")) return;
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
  fs::rename(draft, agent.memory());
}

Repository open_memory(const Agent& agent) {
  ensure_memory(agent);
  return Repository::open(agent.memory());
}

MemoryWriter::MemoryWriter(const Agent& agent)
    : folder_(agent.memory()), lock_(create_and_lock(agent)), repository_(Repository::open(folder_)) {
  clear_stale_locks();
  const Commit tip = repository_.commit(head());
  if (repository_.is_index_at(tip.id) || !repository_.is_on_main() || repository_.is_amid_operation()) return;
  // A fast-forward may have passed several commits.
  repository_.walk({tip.id}, [&, left = 100](const Commit& earlier) mutable {
    if (!repository_.is_index_at(earlier.id)) return --left > 0;
    check_out(earlier.id, tip.id);
    return false;
  });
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
    if (repository_.swap_ref(kMainRef, tip, next)) {
      check_out(tip, next);
      return next;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  fail("another program keeps changing {}", folder_.string());
}

void MemoryWriter::check_out(const CommitId& from, const CommitId& to) {
  const Tree before = repository_.tree(from);
  const Tree after = repository_.tree(to);
  const Path root = fs::canonical(folder_);
  for (const std::string& path : changed_paths(before, after)) {
    const Path file = root / path;
    const std::optional<std::string> on_disk = read_file(file);
    const bool user_has_edited = on_disk && (!before.contains(path) || *on_disk != before.at(path));
    if (user_has_edited || fs::weakly_canonical(file) != file) continue;
    if (after.contains(path)) {
      write_file(file, after.at(path), Durability::PowerCut, root / ".git");
    } else {
      remove_quietly(file);
    }
  }
  repository_.reset_index(to);
}

CommitId MemoryWriter::change(const std::string& author, const std::function<std::string(Tree&)>& edit_and_describe) {
  return advance([&](const CommitId& tip) {
    const Tree before = repository_.tree(tip);
    Tree after = before;
    const std::string message = edit_and_describe(after);
    require_valid(before, after);
    return after == before ? tip : repository_.write_commit(after, {tip}, author, message);
  });
}

CommitId MemoryWriter::note(const std::string& author, const std::string& message) {
  return advance(
      [&](const CommitId& tip) { return repository_.write_commit(repository_.tree(tip), {tip}, author, message); });
}

CommitId MemoryWriter::merge(const CommitId& theirs, const std::string& author, const std::string& message) {
  return advance([&](const CommitId& tip) {
    const CommitId base = repository_.merge_base(tip, theirs);
    if (base == theirs) return tip;
    const Tree ours = repository_.tree(tip);
    const Tree merged = merge_trees(repository_.tree(base), ours, repository_.tree(theirs));
    if (const auto violation = find_violation(ours, merged)) throw Conflict("after a merge, " + *violation);
    return base == tip ? theirs : repository_.write_commit(merged, {tip, theirs}, author, message);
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

  CommitId next = after == before ? tip
                                  : repository_.write_commit(after, {tip}, kUserAuthor,
                                                             "edit: " + one_line(join(paths, ", "), 100) + '\n');
  if (next != tip && !repository_.swap_ref(kMainRef, tip, next)) fail("memory has just changed; try again");
  repository_.reset_index(next);
  return next == tip ? "" : next;
}

void MemoryWriter::hold(const CommitId& id) {
  repository_.set_ref(fmt::format("{}{}-{}", kHeldRefs, now_ms(), id.substr(0, 7)), id);
}

}  // namespace sleeptime
