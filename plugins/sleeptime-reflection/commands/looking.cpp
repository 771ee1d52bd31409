#include "agent/dropped.hpp"
#include "commands/memory_command.hpp"
#include "support/time.hpp"

namespace sleeptime {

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
      if (!is_stray(path)) all += fmt::format("==> {} <==\n{}\n\n", path, trim(Document::parse(bytes).body));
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

std::string show_dropped(const MemoryCall& call) {
  const std::string wanted = to_lower(join(call.words, " "));
  std::string report;
  for (const auto& [text, reason, said_ms] : read_dropped(call.agent)) {
    if (contains(to_lower(text), wanted))
      report += fmt::format("{}  {}\n    Not kept: {}.\n", local_time(said_ms), text, reason);
  }
  return report.empty() ? fmt::format("Nothing {}was dropped.\n", wanted.empty() ? "" : "with that text ") : report;
}

}  // namespace sleeptime
