#include "session/news.hpp"

#include <algorithm>

#include "memory/bullets.hpp"
#include "memory/snapshot.hpp"
#include "memory/store.hpp"

namespace sleeptime {
namespace {

using piso::sdk::Lines;
using piso::sdk::Span;

constexpr std::size_t kMostNewsLines = 20;
constexpr std::size_t kMostNewsCommits = 200;

struct LastShown {
  CommitId commit;
  std::string held;  ///< The name of the latest held change. Such names begin with their time.

  bool operator==(const LastShown&) const = default;
};

Strings held_names(const Agent& agent) {
  Strings names;
  for (const Path& ref : entries_of(agent.memory() / ".git" / kHeldRefs)) names.push_back(ref.filename());
  std::ranges::sort(names);
  return names;
}

void save_shown(const Agent& agent, const LastShown& shown) {
  write_record(agent / "shown.json", {{"commit", shown.commit}, {"held", shown.held}}, Durability::Crash);
}

/// Oldest first. A merge stands for all that it brought, also from another machine.
std::vector<Commit> unseen_commits(const Repository& repository, const CommitId& head, const CommitId& shown) {
  std::vector<Commit> commits;
  if (repository.resolve(shown).empty()) return commits;
  for (CommitId id = head;
       !id.empty() && commits.size() < kMostNewsCommits && repository.merge_base(id, shown) != id;) {
    const Commit commit = repository.commit(id);
    if (commit.author == kReflectorAuthor || commit.subject().starts_with("merge(sync)")) commits.push_back(commit);
    id = commit.first_parent();
  }
  std::ranges::reverse(commits);
  return commits;
}

piso::sdk::Line news_line(const char* sign, const char* color, const MemoryLine& line) {
  const std::string place = project_of(line.path).empty() ? line.path : "project notes";
  return {Span{fmt::format("  {} {}", sign, shorten(bullet_text(line.text), 300)), color},
          Span{"  (" + place + ')', "muted"}};
}

Lines describe_commits(const Repository& repository, const CommitId& head, const CommitId& shown,
                       std::string_view command) {
  // What a later commit has taken back is no news.
  const std::vector<MemoryLine> new_now =
      lines_added(repository.tree(repository.resolve(shown)), repository.tree(head));
  const std::vector<MemoryLine> gone_now =
      lines_added(repository.tree(head), repository.tree(repository.resolve(shown)));
  Lines lines;
  Strings ids;
  for (const Commit& commit : unseen_commits(repository, head, shown)) {
    const Tree before = repository.tree(commit.first_parent());
    const Tree after = repository.tree(commit.id);
    const std::size_t earlier = lines.size();
    for (const MemoryLine& line : lines_added(before, after)) {
      if (std::ranges::count(new_now, line) > 0) lines.push_back(news_line("+", "success", line));
    }
    for (const MemoryLine& line : lines_added(after, before)) {
      if (std::ranges::count(gone_now, line) > 0) lines.push_back(news_line("-", "error", line));
    }
    if (lines.size() > earlier) ids.push_back(commit.short_id());
  }
  if (lines.empty()) return lines;

  if (const std::size_t count = lines.size(); count > kMostNewsLines) {
    lines.resize(kMostNewsLines);
    lines.push_back({Span{
        fmt::format("  and {} more, which `{} diff {}` shows", count - kMostNewsLines, command, ids.back()), "muted"}});
  }
  lines.insert(lines.begin(), {Span{"Memory has learned:"}});
  const std::string others = ids.size() == 1 ? "this" : fmt::format("the last of these {} changes", ids.size());
  lines.push_back({Span{
      fmt::format("`{0} undo {1}` takes {2} back, and `{0} forget TEXT` removes a line.", command, ids.back(), others),
      "muted"}});
  return lines;
}

}  // namespace

void begin_news(const Agent& agent) {
  if (read_record(agent / "shown.json").is_object()) return;
  ensure_memory(agent);
  save_shown(agent, {peek_head(agent)});
}

Lines take_news(const Agent& agent, std::string_view command) {
  const Json record = read_record(agent / "shown.json");
  if (!record.is_object()) return {};
  const LastShown shown{record["commit"].string(), record["held"].string()};
  const Strings held = held_names(agent);
  const LastShown now{peek_head(agent), held.empty() ? shown.held : std::max(held.back(), shown.held)};
  if (now == shown || now.commit.empty()) return {};

  Lines lines = describe_commits(open_memory(agent), now.commit, shown.commit, command);
  if (now.held != shown.held) {
    lines.push_back(
        {Span{fmt::format("{} for your review: `{} review`.",
                          counted(held.size(), "change to memory waits", "changes to memory wait"), command),
              "warning"}});
  }
  save_shown(agent, now);
  return lines;
}

}  // namespace sleeptime
