#include "memory/sync.hpp"

#include "agent/status.hpp"
#include "memory/merge.hpp"
#include "memory/store.hpp"
#include "support/secrets.hpp"

namespace sleeptime {
namespace {

constexpr const char* kRemoteUrlKey = "remote.origin.url";
constexpr const char* kAllBranches = "+refs/heads/*:refs/remotes/origin/*";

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
  if (result.code == 0) return {};
  return fmt::format("git {} failed: {}", arguments.front(),
                     result.killed ? "it took too long" : one_line(redact_secrets(result.err), 400));
}

/// Returns whether the remote had anything new.
bool merge_remote(const Agent& agent) {
  MemoryWriter memory(agent);
  const CommitId before = memory.head();
  const CommitId theirs = memory.repository().resolve("refs/remotes/origin/main");
  if (theirs.empty() || memory.repository().merge_base(before, theirs) == theirs) return false;
  try {
    memory.merge(theirs, "piso", "merge(sync): take in the remote's memory\n");
  } catch (const Conflict& conflict) {
    fail("a conflict with the remote: {}. Nothing was changed; settle it with `git merge origin/main` in {}",
         conflict.what(), agent.memory().string());
  }
  return true;
}

std::string exchange_commits(const Host& host, const Agent& agent) {
  bool has_received = false;
  // A push is refused if another machine was quicker.
  for (int tries = 1;; ++tries) {
    if (const std::string problem = run_git(host, agent, {"fetch", "--quiet", "--no-tags", "origin", kAllBranches});
        !problem.empty())
      fail("{}", problem);
    has_received = merge_remote(agent) || has_received;
    const std::string problem = run_git(host, agent, {"push", "--quiet", "origin", "refs/heads/main:refs/heads/main"});
    if (problem.empty()) return has_received ? "In sync, with news from the remote." : "In sync.";
    if (tries == 3) fail("{}", problem);
  }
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
