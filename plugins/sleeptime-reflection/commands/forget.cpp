// `memory forget`: takes a text out of all that can reach a prompt, and keeps earlier words from bringing it back.
#include <algorithm>

#include "agent/dropped.hpp"
#include "agent/forgotten.hpp"
#include "commands/memory_command.hpp"
#include "memory/held.hpp"
#include "memory/recent_history.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

/// Returns how many lines and descriptions had it.
std::size_t forget_in_file(Tree& tree, const std::string& path, const std::function<bool(const std::string&)>& has_it) {
  std::size_t count = remove_lines(tree, path, has_it);
  const Document document = Document::parse(tree.at(path));
  if (has_it(document.description) || has_it(document.name)) {
    const std::string name = has_it(document.name) ? "notes" : document.name;
    tree[path] =
        document.front_matter_with(name, has_it(document.description) ? "Notes" : document.description) + document.body;
    ++count;
  }
  // The prompt would go on naming a file that has nothing left.
  if (count > 0 && trim(document.body).empty() && !initial_tree().contains(path)) tree.erase(path);
  return count;
}

}  // namespace

std::string forget_lines(const MemoryCall& call) {
  const std::string unwanted = call.text("the text to forget");
  const auto has_it = [&](const std::string& text) { return contains(to_lower(text), to_lower(unwanted)); };
  MemoryWriter memory(call.agent);
  const CommitId id = memory.change(kUserAuthor, [&](Tree& tree) {
    const Tree before = tree;
    std::size_t count = 0;
    for (const auto& [path, bytes] : before) {
      if (!is_stray(path)) count += forget_in_file(tree, path, has_it);
    }
    return fmt::format("forget: {}\n\n{}{}", counted(count, "line", "lines"), withdrawal_trailer(unwanted, now_ms()),
                       withdrawal_trailers(before, tree, now_ms()));
  });
  if (id.empty()) fail("no line of memory has \"{}\"", unwanted);
  ForgottenTexts::add(call.agent, unwanted);
  forget_dropped(call.agent, unwanted);

  const Repository& repository = memory.repository();
  std::string report = describe_change(repository, id);
  for (const auto& [path, bytes] : repository.tree(id)) {
    if (has_it(path))
      report +=
          fmt::format("The name of {} still has that text. Rename the file, and run `piso memory commit`.\n", path);
  }
  for (const auto& [ref, commit] : held_changes(repository)) {
    const auto brought = lines_added(repository.tree(commit.first_parent()), repository.tree(commit.id));
    if (std::ranges::any_of(brought, has_it, &MemoryLine::text)) {
      report += fmt::format("The change {} waits for review, and still has that text.\n", commit.short_id());
    }
  }
  return report;
}

}  // namespace sleeptime
