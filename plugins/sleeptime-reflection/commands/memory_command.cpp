#include "commands/memory_command.hpp"

#include "commands/projects.hpp"
#include "memory/sync.hpp"
#include "support/secrets.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

using piso::sdk::Lines;
using piso::sdk::Span;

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
  bool shows_diff = false;
  bool may_create_agent = false;
};

Lines plain_lines(std::string_view text) {
  Lines lines;
  for (const std::string& line : lines_of(text)) lines.push_back({Span{line}});
  return lines;
}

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
    {.name = "status", .run = show_status},
    {.name = "path", .run = show_path, .may_create_agent = true},
    {.name = "log", .run = show_log},
    {.name = "tree", .run = show_tree},
    {.name = "show", .arguments = " [FILE]", .run = show_file},
    {.name = "diff", .arguments = " [COMMIT]", .run = show_diff, .shows_diff = true},
    {.name = "why", .arguments = " TEXT", .run = explain_line},
    {.name = "dropped", .arguments = " [TEXT]", .run = show_dropped},
    {.name = "view", .arguments = " [OUTPUT]", .run = write_page},
    {.name = "undo", .arguments = " [COMMIT]", .run = undo_commit, .shows_diff = true},
    {.name = "edit", .arguments = " [FILE]", .run = edit_file, .shows_diff = true, .may_create_agent = true},
    {.name = "commit", .run = commit_edits, .shows_diff = true},
    {.name = "forget", .arguments = " TEXT", .run = forget_lines, .shows_diff = true},
    {.name = "review", .arguments = " [--accept|--reject] [COMMIT]", .run = review_held, .shows_diff = true},
    {.name = "projects", .arguments = " [join A B|split]", .run = manage_projects},
    {.name = "remote", .arguments = " [URL|none]", .run = change_remote, .may_create_agent = true},
    {.name = "sync", .run = sync_now},
};

}  // namespace

std::string MemoryCall::text(std::string_view what) const {
  std::string joined(trim(join(words, " ")));
  if (joined.empty()) fail("{} is missing", what);
  return joined;
}

bool MemoryCall::is_in_terminal() const { return host.info().mode == "interactive" && host.ui().is_interactive(); }

std::string memory_usage() {
  Strings forms;
  for (const MemoryAction& action : kMemoryActions) forms.push_back(fmt::format("{}{}", action.name, action.arguments));
  return join(forms, " | ");
}

Lines run_memory_action(MemoryCall call) {
  if (call.words.empty()) call.words = {"status"};
  const std::string name = call.words.front();
  call.words.erase(call.words.begin());
  for (const MemoryAction& action : kMemoryActions) {
    if (action.name != name) continue;
    if (action.arguments.empty() && !call.words.empty()) fail("memory {} takes no {}", name, call.words.front());
    if (!action.may_create_agent) require_existing(call.agent);
    const std::string output = action.run(call);
    return action.shows_diff ? coloured_diff(output) : plain_lines(output);
  }
  fail("memory has no action \"{}\"; it has {}", name, memory_usage());
}

std::string headline(const Commit& commit) {
  return fmt::format("{} {} {}: {}", commit.short_id(), local_time(commit.time_ms), commit.author, commit.subject());
}

std::string diff_of(const Repository& repository, const Commit& commit) {
  return diff_trees(repository.tree(commit.first_parent()), repository.tree(commit.id));
}

std::string describe_change(const Repository& repository, const CommitId& id) {
  if (id.empty()) return "Nothing changed.\n";
  const Commit commit = repository.commit(id);
  return fmt::format("{}\n{}", headline(commit), diff_of(repository, commit));
}

Lines coloured_diff(std::string_view text) {
  Lines lines;
  for (const std::string& line : lines_of(text)) {
    const bool is_heading = line.starts_with("--- ") || line.starts_with("+++ ") || line.starts_with("@@");
    const char* color = is_heading ? "muted" : line.starts_with('+') ? "success" : line.starts_with('-') ? "error" : "";
    lines.push_back({Span{line, color}});
  }
  return lines;
}

Tree committed_tree(const Repository& repository) { return repository.tree(named_commit(repository, kMainRef).id); }

Commit named_commit(const Repository& repository, const std::string& revision) {
  const CommitId id = repository.resolve(revision);
  if (id.empty()) fail("memory has no commit {}", revision);
  return repository.commit(id);
}

}  // namespace sleeptime
