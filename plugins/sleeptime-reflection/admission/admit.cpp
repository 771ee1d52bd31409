#include "admission/admit.hpp"

#include <algorithm>

#include "language/grounding.hpp"
#include "language/topics.hpp"
#include "memory/held.hpp"
#include "support/secrets.hpp"

namespace sleeptime {
namespace {

std::vector<MemoryLine> lines_with_texts(std::vector<MemoryLine> lines, const Strings& texts) {
  std::erase_if(lines, [&](const MemoryLine& line) { return std::ranges::count(texts, bullet_text(line.text)) == 0; });
  return lines;
}

std::optional<std::string> find_fault(std::string_view text, std::int64_t said_ms, const RecentHistory& history) {
  if (has_secret(text) || contains(text, "[redacted]")) return "it has a key, token or password";
  if (history.is_withdrawn(text, said_ms)) return std::string(kWithdrawnReason);
  return std::nullopt;
}

std::optional<std::string> find_reason_to_refuse(const Proposal& proposal, const std::vector<MemoryLine>& outdated,
                                                 const RecentHistory& history) {
  const std::int64_t said_ms = proposal.statement.source.said_ms;
  if (auto reason = find_fault(proposal.text, said_ms, history)) return reason;
  const auto newer =
      std::ranges::find_if(outdated, [&](const MemoryLine& line) { return history.is_newer(line.text, said_ms); });
  if (newer != outdated.end()) return fmt::format("a later line says \"{}\"", bullet_text(newer->text));
  return std::nullopt;
}

void admit_one(Tree& tree, const Proposal& proposal, const RecentHistory& history, Admitted& admitted) {
  const Statement& statement = proposal.statement;
  const std::vector<MemoryLine> standing = bullets_for(tree, statement.project);
  std::vector<MemoryLine> outdated = lines_with_texts(standing, proposal.replaces);
  std::string path = file_of_scope(proposal.scope, statement.project);
  // "Use npm here" is an exception to a rule for all projects, and not its end.
  if (proposal.scope == Scope::Project && names_this_project(statement.text) && !proposal.text.empty()) {
    std::erase_if(outdated,
                  [](const MemoryLine& line) { return is_root_file(line.path) && !names_this_project(line.text); });
  } else if (!outdated.empty() && (is_root_file(outdated.front().path) || !names_all_projects(statement.text))) {
    path = outdated.front().path;  // A changed rule reaches as far as it did before.
  }

  const bool is_new = !proposal.text.empty() && lines_with_texts(standing, proposal.repeats).empty() &&
                      !find_line(tree, path, proposal.text);
  if (!is_new && outdated.empty()) {
    if (proposal.text.empty()) admitted.dropped.push_back(statement.dropped("memory has no line that it takes back"));
    return;
  }
  if (const auto reason = find_reason_to_refuse(proposal, outdated, history)) {
    admitted.dropped.push_back({proposal.claim(), *reason, statement.source.said_ms});
    return;
  }

  for (const MemoryLine& line : outdated) {
    remove_line(tree, line);
    admitted.trailers += withdrawal_trailer(line.text, statement.source.said_ms);
    if (std::erase(admitted.added, line) == 0) admitted.removed.push_back(line);
  }
  if (!is_new) return;
  admitted.added.push_back(add_bullet_or_overflow(tree, path, proposal.text));
  admitted.trailers += source_trailers(admitted.added.back().text, statement.source);
}

}  // namespace

std::string Admitted::summary() const {
  Strings parts;
  for (const MemoryLine& line : added) parts.push_back(bullet_text(line.text));
  if (parts.empty() && !removed.empty()) return "remove " + counted(removed.size(), "line", "lines");
  return parts.size() < 2 ? one_line(join(parts, ""), 100)
                          : fmt::format("{} (and {} more)", one_line(parts.front(), 80), parts.size() - 1);
}

std::string file_of_scope(Scope scope, const Project& project) {
  if (scope == Scope::Project) return notes_of(project.key);
  return scope == Scope::Agent ? "persona.md" : "human.md";
}

Admitted admit(Tree& tree, const std::vector<Proposal>& proposals, const RecentHistory& history) {
  Admitted admitted;
  for (const Proposal& proposal : proposals) admit_one(tree, proposal, history, admitted);
  return admitted;
}

bool is_known(const Tree& tree, const Suggestion& suggestion) {
  return std::ranges::any_of(bullets_for(tree, suggestion.project), [&](const MemoryLine& line) {
    return overlap(stems_of(line.text), stems_of(suggestion.text)) >= 0.8 && !contradicts(line.text, suggestion.text);
  });
}

std::optional<std::string> find_reason_not_to_suggest(const Repository& repository, const RecentHistory& history,
                                                      const Suggestion& suggestion) {
  if (auto reason = find_fault(suggestion.text, suggestion.said_ms, history)) return reason;
  return find_reason_not_to_hold(repository, suggestion.text);
}

}  // namespace sleeptime
