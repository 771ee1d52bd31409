#include <algorithm>

#include "agent/conversations.hpp"
#include "commands/memory_command.hpp"
#include "memory/sources.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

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
