#include "memory/held.hpp"

#include <algorithm>

#include "language/terms.hpp"
#include "memory/merge.hpp"
#include "memory/recent_history.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

constexpr const char* kRejectedRefs = "refs/piso/rejected/";
constexpr std::size_t kMostSuggestionsHeld = 5;

std::vector<HeldChange> changes_under(const Repository& repository, const std::string& prefix) {
  std::vector<HeldChange> changes;
  for (const std::string& ref : repository.refs(prefix)) {
    if (const CommitId id = repository.resolve(ref); !id.empty()) changes.push_back({ref, repository.commit(id)});
  }
  return changes;
}

std::vector<MemoryLine> lines_brought(const Repository& repository, const Commit& commit) {
  return lines_added(repository.tree(commit.first_parent()), repository.tree(commit.id));
}

bool has_the_like(const Repository& repository, const std::string& prefix, std::string_view text) {
  const auto is_like = [&](const MemoryLine& line) { return overlap(stems_of(line.text), stems_of(text)) >= 0.7; };
  return std::ranges::any_of(changes_under(repository, prefix), [&](const HeldChange& change) {
    return std::ranges::any_of(lines_brought(repository, change.commit), is_like);
  });
}

bool is_consolidation(const Repository& repository, const Commit& commit) {
  constexpr std::size_t kLeastLinesRemoved = 3;
  return lines_added(repository.tree(commit.id), repository.tree(commit.first_parent())).size() >= kLeastLinesRemoved;
}

/// For a consolidation that collides with what was learned meanwhile: it is taken whole, and main's changes since are
/// made to it again, line by line.
void merge_by_lines(MemoryWriter& memory, const Commit& commit, const std::string& message) {
  const Repository& repository = memory.repository();
  const Tree base = repository.tree(commit.first_parent());
  const Tree theirs = repository.tree(commit.id);
  memory.change(kUserAuthor, [&](Tree& tree) {
    const Tree ours = tree;
    for (const std::string& path : changed_paths(base, theirs)) {
      tree.erase(path);
      if (theirs.contains(path)) tree[path] = theirs.at(path);
    }
    for (const MemoryLine& line : lines_added(ours, base)) remove_line(tree, line);
    for (const MemoryLine& line : lines_added(base, ours)) {
      if (!find_line(tree, line.path, line.text)) add_bullet_or_overflow(tree, line.path, line.text);
    }
    // The trailers say how far conversations were read, and where lines came from.
    return message + commit.message.substr(commit.subject().size());
  });
}

}  // namespace

std::vector<HeldChange> held_changes(const Repository& repository) { return changes_under(repository, kHeldRefs); }

void accept(MemoryWriter& memory, const HeldChange& held) {
  const std::string subject = fmt::format("merge(reflection): accept {}", held.commit.short_id());
  try {
    memory.merge(held.commit.id, kUserAuthor, subject + '\n');
  } catch (const Conflict&) {
    if (!is_consolidation(memory.repository(), held.commit)) throw;
    merge_by_lines(memory, held.commit, subject);
  }
  memory.repository().delete_ref(held.ref);
}

void reject(MemoryWriter& memory, const HeldChange& held) {
  Repository& repository = memory.repository();
  std::string trailers;
  // The lines of a consolidation restate those that stay.
  if (!is_consolidation(repository, held.commit)) {
    for (const MemoryLine& line : lines_brought(repository, held.commit))
      trailers += withdrawal_trailer(line.text, now_ms());
  }
  if (!trailers.empty()) memory.note(kUserAuthor, fmt::format("reject: {}\n\n{}", held.commit.short_id(), trailers));
  // It stays reachable, since its watermarks still count.
  repository.set_ref(kRejectedRefs + held.commit.id, held.commit.id);
  repository.delete_ref(held.ref);
}

bool is_consolidation_pending(const Repository& repository) {
  const std::int64_t week_ago = now_ms() - std::chrono::milliseconds(std::chrono::weeks(1)).count();
  const auto consolidates = [&](const HeldChange& it) { return is_consolidation(repository, it.commit); };
  return std::ranges::any_of(held_changes(repository), consolidates) ||
         std::ranges::any_of(changes_under(repository, kRejectedRefs),
                             [&](const HeldChange& it) { return it.commit.time_ms > week_ago && consolidates(it); });
}

bool is_held(const Repository& repository, std::string_view text) { return has_the_like(repository, kHeldRefs, text); }

std::optional<std::string> find_reason_not_to_hold(const Repository& repository, std::string_view text) {
  if (is_held(repository, text)) return "a line like it waits for review already";
  if (has_the_like(repository, kRejectedRefs, text)) return "you rejected a line like it";
  const std::size_t held = held_changes(repository).size();
  if (held >= kMostSuggestionsHeld) return fmt::format("{} changes wait for review already", held);
  return std::nullopt;
}

}  // namespace sleeptime
