#include <algorithm>

#include "agent/project.hpp"
#include "agent/status.hpp"
#include "commands/memory_command.hpp"
#include "memory/sync.hpp"
#include "reflection/run.hpp"
#include "reflection/trailers.hpp"
#include "support/secrets.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

Tree committed_tree(const Repository& repository) { return repository.tree(named_commit(repository, kMainRef).id); }

std::string describe_backlog(const MemoryCall& call) {
  constexpr std::size_t kMostCounted = 10'000;
  Backlog backlog = open_backlog(call.host, call.agent, Conversations(call.agent).unreflected().keys(), "");
  std::size_t messages = 0;
  Watermarks conversations;
  while (!backlog.empty() && messages < kMostCounted) {
    Payload part =
        backlog.take(1 << 20, [](std::string_view text) { return static_cast<std::int64_t>(text.size() / 4); });
    messages += part.messages.size();
    conversations.merge(part.watermarks);
  }
  return fmt::format("{}{} message(s) in {} conversation(s)", backlog.empty() ? "" : "over ", messages,
                     conversations.size());
}

std::string describe_obstacle(const Agent& agent) try {
  MemoryWriter(agent).require_clean();
  return {};
} catch (const DirtyMemory& dirty) {
  return dirty.what();
}

/// The commit that brought a line, which a merge only passes on.
std::optional<Commit> origin_of(const Repository& repository, const std::string& path, const std::string& line) {
  const auto has_line = [&](const CommitId& id) {
    return std::ranges::count(lines_of(text_in(repository.tree(id), path)), line) > 0;
  };
  for (Commit commit = named_commit(repository, kMainRef); has_line(commit.id);) {
    const auto parent = std::ranges::find_if(commit.parents, has_line);
    if (parent == commit.parents.end()) return commit;
    commit = repository.commit(*parent);
  }
  return std::nullopt;
}

std::string quote_source(const MemoryCall& call, const Source& source) {
  const std::optional<Conversation> conversation = Conversations(call.agent).find(source.conversation);
  std::optional<Utterance> prompt;
  bool is_found = false;
  if (conversation) {
    for_each_utterance(session_reader(call.host), conversation->file, 0, [&](const Utterance& said) {
      if (said.role == "user") prompt = said;
      is_found = said.id == source.message_id;
      return !is_found;
    });
  }
  if (!is_found || !prompt) return fmt::format("from session {}, which is not on this machine", source.conversation);
  return fmt::format("{} what you said on {}, in session {}:\n    {}", source.is_guess ? "most like" : "from",
                     local_time(prompt->time_ms), source.conversation, one_line(prompt->text, 1000));
}

}  // namespace

std::string show_status(const MemoryCall& call) {
  const Settings settings = call.settings.of_agent(call.host, call.agent);
  const Repository repository = open_memory(call.agent);
  const Status status = Status::read(call.agent);
  const bool is_running = is_reflecting(call.agent);
  const std::size_t held = repository.refs(kHeldRefs).size();

  std::string report;
  const auto add = [&](std::string_view label, const std::string& value) {
    report += value.empty() ? "" : fmt::format("{:10}{}\n", label, value);
  };
  add("memory", call.agent.memory());
  add("prompt",
      fmt::format("{} of {} characters", prompt_characters(committed_tree(repository)), kMaxPromptCharacters));
  add("project", "projects/" + project_key(call.host.info().cwd));
  add("trigger", settings.trigger == Trigger::StepCount ? fmt::format("step-count, every {}", settings.step_count)
                                                        : name_of(settings.trigger));
  add("backlog", describe_backlog(call));
  add("last run", is_running ? "running now"
                  : status.last_result.empty()
                      ? "none yet"
                      : fmt::format("{} {}{}{}", local_time(status.last_run_ms), status.last_result,
                                    status.last_cause.empty() ? "" : ": ", status.last_cause));
  add("next try", !settings.broken_file.empty()      ? "paused until you mend " + settings.broken_file
                  : settings.trigger == Trigger::Off ? "only with `piso reflect`"
                  : !is_running && status.next_try_ms > now_ms()
                      ? fmt::format("not before {}, after {} failure(s); `piso reflect` tries now",
                                    local_time(status.next_try_ms), status.failures)
                      : "at the next trigger");
  add("spent", fmt::format("{} of {} tokens today", status.spent_today(), settings.daily_tokens));
  add("blocked", describe_obstacle(call.agent));
  add("held", held == 0 ? "" : fmt::format("{} change(s); see `piso memory review`", held));
  add("remote", redact_secrets(remote_url(call.agent)));
  add("sync", status.sync_problem);
  return report;
}

std::string show_log(const MemoryCall& call) {
  const Repository repository = open_memory(call.agent);
  std::string log;
  repository.walk({named_commit(repository, kMainRef).id}, [&](const Commit& commit) {
    log += headline(commit) + '\n';
    return true;
  });
  return log;
}

std::string show_tree(const MemoryCall& call) {
  std::string list;
  for (const auto& [path, bytes] : committed_tree(open_memory(call.agent))) {
    list += fmt::format("{:6}  {:28} {}", count_characters(decode_text(bytes)), path,
                        one_line(Document::parse(bytes).description, 80));
    list.erase(list.find_last_not_of(' ') + 1).append("\n");
  }
  return list;
}

std::string show_file(const MemoryCall& call) {
  const Tree tree = committed_tree(open_memory(call.agent));
  if (call.words.empty()) {
    std::string all;
    for (const auto& [path, bytes] : tree) {
      all += is_stray(path) ? "" : fmt::format("==> {} <==\n{}\n\n", path, trim(Document::parse(bytes).body));
    }
    return all;
  }
  const std::string name = call.text("the file");
  for (const std::string& path : {name, name + ".md"}) {
    if (tree.contains(path)) return text_in(tree, path);
  }
  fail("memory has no file {}; `piso memory tree` lists them", name);
}

std::string show_diff(const MemoryCall& call) {
  const Repository repository = open_memory(call.agent);
  const Commit commit = named_commit(repository, call.words.empty() ? kMainRef : call.text("the commit"));
  return fmt::format("{}\n{}", headline(commit), diff_of(repository, commit));
}

std::string explain_line(const MemoryCall& call) {
  const std::string wanted = call.text("the text to explain");
  const Repository repository = open_memory(call.agent);
  std::string report;
  for (const auto& [path, bytes] : committed_tree(repository)) {
    for (const std::string& line : lines_of(Document::parse(bytes).body)) {
      const auto commit = contains(to_lower(line), to_lower(wanted)) ? origin_of(repository, path, line) : std::nullopt;
      if (!commit) continue;
      report += fmt::format("{}: {}\n  {}\n", path, line, headline(*commit));
      if (const auto source = find_source(*commit, line)) report += fmt::format("  {}\n", quote_source(call, *source));
    }
  }
  if (report.empty()) fail("no line of memory has \"{}\"", wanted);
  return report;
}

}  // namespace sleeptime
