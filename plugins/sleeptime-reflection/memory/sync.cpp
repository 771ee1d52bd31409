#include "memory/sync.hpp"

#include "agent/known_projects.hpp"
#include "agent/status.hpp"
#include "memory/merge.hpp"
#include "memory/store.hpp"
#include "support/secrets.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

constexpr const char* kRemoteUrlKey = "remote.origin.url";
constexpr const char* kAllBranches = "+refs/heads/*:refs/remotes/origin/*";
constexpr const char* kRemoteMain = "refs/remotes/origin/main";

// The signs of projects travel beside main, where neither the log nor `undo` nor release 1.0 sees them.
constexpr const char* kAllShared = "+refs/piso/shared/*:refs/remotes/origin/piso/*";
constexpr const char* kSharedSigns = "refs/piso/shared/projects";
constexpr const char* kRemoteSigns = "refs/remotes/origin/piso/projects";
constexpr const char* kSignsFile = "projects.jsonl";

/// Returns git's complaint, or nothing.
std::string run_git(const Host& host, const Agent& agent, const Strings& arguments) {
  Strings command{"git", "--git-dir", agent.memory() / ".git"};
  for (const char* setting : {"core.hooksPath=/dev/null", "push.gpgSign=false", "push.followTags=false", "gc.auto=0",
                              "maintenance.auto=false"}) {
    command.insert(command.end(), {"-c", setting});
  }
  command.insert(command.end(), arguments.begin(), arguments.end());
  const auto result = host.processes().exec(
      command,
      {.cwd = agent.memory(), .environment = {{"GIT_TERMINAL_PROMPT", "0"}}, .timeout = std::chrono::seconds(60)});
  give_to_owner(agent.memory());
  if (result.code == 0) return {};
  return fmt::format("git {} failed: {}", arguments.front(),
                     result.killed ? "it took too long" : one_line(redact_secrets(result.err), 400));
}

/// Returns whether the remote had anything new.
bool merge_remote(const Agent& agent) {
  MemoryWriter memory(agent);
  const CommitId before = memory.head();
  const CommitId theirs = memory.repository().resolve(kRemoteMain);
  if (theirs.empty() || memory.repository().merge_base(before, theirs) == theirs) return false;
  // A merge would drop a link, and a checkout would leave it missing.
  const PathSet own_links = memory.repository().links(before);
  for (const std::string& link : memory.repository().links(theirs)) {
    if (own_links.contains(link)) continue;
    fail(
        "the remote has {}, which is a link or a submodule. Nothing was changed; take it in with "
        "`git merge origin/main` in {}",
        one_line(link, 200), agent.memory().string());
  }
  try {
    memory.merge_without_rules(theirs, "piso", "merge(sync): take in the remote's memory\n");
  } catch (const Conflict& conflict) {
    fail("a conflict with the remote: {}. Nothing was changed; settle it with `git merge origin/main` in {}",
         conflict.what(), agent.memory().string());
  }
  return true;
}

/// Whether some machine may still run release 1.0, as it has written to the remote's memory in the last month.
bool is_shared_with_release_1_0(const Repository& repository, const CommitId& remote_tip) {
  const std::int64_t month_ago = now_ms() - std::chrono::milliseconds(std::chrono::days(30)).count();
  bool is_shared = false;
  repository.walk({remote_tip}, [&](const Commit& commit) {
    is_shared = commit.is_by_release_1_0 && commit.time_ms > month_ago;
    return !is_shared;
  });
  return is_shared;
}

std::string with_front_matter(const std::string& path, const Document& document) {
  const Path file(path);
  const std::string name = path.ends_with("/SKILL.md") ? file.parent_path().filename() : file.stem();
  // The prompt lists a file that has no description by its first words, and that stays so.
  const std::string description = trim(document.body).empty() ? name : one_line(document.body, 200);
  if (document.front_matter.empty()) return front_matter_for(name, description) + document.body;
  Strings lines = lines_of(document.front_matter);
  if (document.description.empty()) lines.insert(lines.end() - 1, "description: " + Json(description).dump());
  if (document.name.empty()) lines.insert(lines.begin() + 1, "name: " + Json(name).dump());
  return join(lines, "\n") + '\n' + document.body;
}

/// Release 1.0 refuses every sync that brings it a file without front matter. Returns the files that were given some.
Strings add_front_matter_for_release_1_0(const Agent& agent) {
  MemoryWriter memory(agent);
  const Repository& repository = memory.repository();
  const CommitId theirs = repository.resolve(kRemoteMain);
  if (theirs.empty()) return {};
  const Tree ours = repository.tree(memory.head());
  Tree completed = ours;
  for (const std::string& path : changed_paths(repository.tree(theirs), ours)) {
    if (!ours.contains(path) || is_stray(path) || !needs_front_matter(path)) continue;
    const Document document = Document::parse(ours.at(path));
    if (document.name.empty() || document.description.empty()) completed[path] = with_front_matter(path, document);
  }
  if (completed == ours || !is_shared_with_release_1_0(repository, theirs)) return {};
  const std::string subject = "chore(sync): add the front matter that release 1.0 needs\n";
  memory.merge_without_rules(memory.repository().write_commit(completed, {memory.head()}, "piso", subject), "piso",
                             subject);
  return changed_paths(ours, completed);
}

/// Takes in the other machines' signs of projects. Returns whether kSharedSigns has signs of ours to be pushed.
bool merge_signs(const Agent& agent) {
  MemoryWriter memory(agent);
  Repository& repository = memory.repository();
  const CommitId theirs = repository.resolve(kRemoteSigns);
  const std::string their_signs = text_in(repository.tree(theirs), kSignsFile);
  const std::string all_signs = KnownProjects(agent).share_signs(their_signs);
  if (all_signs == their_signs) return false;
  const Strings parents = theirs.empty() ? Strings() : Strings{theirs};
  repository.set_ref(kSharedSigns, repository.write_commit({{kSignsFile, all_signs}}, parents, "piso",
                                                           "chore(sync): share the signs of projects\n"));
  return true;
}

/// A writer sweeps the locks of a fetch that was killed. Nothing else would, as the failing fetch comes first.
void sweep_locks(const Agent& agent) { const MemoryWriter writer(agent); }

std::string exchange_commits(const Host& host, const Agent& agent) {
  const auto push = [&](const char* ref) {
    return run_git(host, agent, {"push", "--quiet", "origin", fmt::format("{0}:{0}", ref)});
  };
  sweep_locks(agent);
  bool has_received = false;
  std::string remarks;
  // A push is refused if another machine was quicker.
  for (int tries = 1;; ++tries) {
    std::string problem = run_git(host, agent, {"fetch", "--quiet", "--no-tags", "origin", kAllBranches, kAllShared});
    if (!problem.empty()) fail("{}", problem);
    has_received = merge_remote(agent) || has_received;
    if (const Strings files = add_front_matter_for_release_1_0(agent); !files.empty()) {
      remarks += fmt::format("\nFront matter was added to {}, since piso 1.0 needs it.", join(files, ", "));
    }
    problem = push(kMainRef);
    if (problem.empty()) break;
    if (tries == 3) fail("{}", problem);
  }
  if (const std::string problem = merge_signs(agent) ? push(kSharedSigns) : ""; !problem.empty()) {
    remarks += fmt::format("\nThe other machines were not told how to know this one's projects: {}", problem);
  }
  return (has_received ? "In sync, with news from the remote." : "In sync.") + remarks;
}

}  // namespace

std::string remote_url(const Agent& agent) { return open_memory(agent).config(kRemoteUrlKey); }

void set_remote(const Agent& agent, const std::string& url) {
  if (url.starts_with('-')) fail("{} is no URL", url);
  MemoryWriter memory(agent);
  memory.repository().set_config(kRemoteUrlKey, !url.empty() && fs::exists(url) ? fs::absolute(url).string() : url);
  memory.repository().set_config("remote.origin.fetch", url.empty() ? "" : kAllBranches);
  for (const std::string& ref : memory.repository().refs("refs/remotes/origin/")) memory.repository().delete_ref(ref);
  Status::update(agent, [](Status& status) { status.sync_problem.clear(); });
}

std::string sync_memory(const Host& host, const Agent& agent) {
  if (remote_url(agent).empty()) fail("memory has no remote; set one with `piso memory remote URL`");
  const FileLock lock = FileLock::acquire(agent / "sync.lock");
  const auto record = [&](const std::string& problem) {
    Status::update(agent, [&](Status& status) { status.sync_problem = problem; });
  };
  try {
    std::string report = exchange_commits(host, agent);
    record("");
    return report;
  } catch (const std::exception& error) {
    record(error.what());
    throw;
  }
}

}  // namespace sleeptime
