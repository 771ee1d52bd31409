#include "commands/memory_command.hpp"

#include "commands/projects.hpp"
#include "memory/sync.hpp"
#include "support/secrets.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

std::string show_path(const MemoryCall& call) {
  ensure_memory(call.agent);
  return call.agent.memory().string() + '\n';
}

std::string change_remote(const MemoryCall& call) {
  if (!call.words.empty()) set_remote(call.agent, call.words[0] == "none" ? "" : call.text("the URL"));
  const std::string url = remote_url(call.agent);
  return url.empty() ? "Memory has no remote.\n" : redact_secrets(url) + '\n';
}

std::string sync_now(const MemoryCall& call) { return sync_memory(call.host, call.agent) + '\n'; }

struct MemoryAction {
  std::string_view name;
  std::string_view arguments;
  std::string (*run)(const MemoryCall&);
  bool may_create_agent = false;
};

constexpr bool kMayCreateAgent = true;

/// A slip in `--agent` should not make an empty memory, and show that.
void require_existing(const Agent& agent) {
  const Path folder = agent.memory().parent_path();
  if (agent.id() == kDefaultAgent || fs::exists(folder)) return;
  Strings known{kDefaultAgent};
  for (const Path& other : entries_of(folder.parent_path())) {
    if (other.filename() != kDefaultAgent && !contains(other.filename().native(), "~"))
      known.push_back(other.filename());
  }
  fail("there is no agent {} yet, only {}; a session with --agent begins one", agent.id(), join(known, ", "));
}

constexpr MemoryAction kMemoryActions[] = {
    {"status", "", show_status},
    {"path", "", show_path, kMayCreateAgent},
    {"log", "", show_log},
    {"tree", "", show_tree},
    {"show", " [FILE]", show_file},
    {"diff", " [COMMIT]", show_diff},
    {"why", " TEXT", explain_line},
    {"view", " [OUTPUT]", write_page},
    {"undo", " [COMMIT]", undo_commit},
    {"edit", " [FILE]", edit_file, kMayCreateAgent},
    {"commit", "", commit_edits},
    {"forget", " TEXT", forget_lines},
    {"review", " [--accept|--reject] [COMMIT]", review_held},
    {"projects", " [join A B|split]", manage_projects},
    {"remote", " [URL|none]", change_remote, kMayCreateAgent},
    {"sync", "", sync_now},
};

}  // namespace

std::string MemoryCall::text(std::string_view what) const {
  std::string joined(trim(join(words, " ")));
  if (joined.empty()) fail("{} is missing", what);
  return joined;
}

std::string memory_usage() {
  Strings forms;
  for (const MemoryAction& action : kMemoryActions) forms.push_back(fmt::format("{}{}", action.name, action.arguments));
  return join(forms, " | ");
}

std::string run_memory_action(MemoryCall call) {
  if (call.words.empty()) call.words = {"status"};
  const std::string name = call.words.front();
  call.words.erase(call.words.begin());
  for (const MemoryAction& action : kMemoryActions) {
    if (action.name != name) continue;
    if (action.arguments.empty() && !call.words.empty()) fail("memory {} takes no {}", name, call.words.front());
    if (!action.may_create_agent) require_existing(call.agent);
    return action.run(call);
  }
  fail("memory has no action \"{}\"; it has {}", name, memory_usage());
}

std::string headline(const Commit& commit) {
  return fmt::format("{} {} {}: {}", commit.short_id(), local_time(commit.time_ms), commit.author, commit.subject());
}

std::string diff_of(const Repository& repository, const Commit& commit) {
  return diff_trees(repository.tree(commit.first_parent()), repository.tree(commit.id));
}

Tree committed_tree(const Repository& repository) { return repository.tree(named_commit(repository, kMainRef).id); }

Commit named_commit(const Repository& repository, const std::string& revision) {
  const CommitId id = repository.resolve(revision);
  if (id.empty()) fail("memory has no commit {}", revision);
  return repository.commit(id);
}

}  // namespace sleeptime
