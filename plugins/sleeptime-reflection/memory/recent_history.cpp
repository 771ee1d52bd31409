#include "memory/recent_history.hpp"

#include <algorithm>

#include "memory/bullets.hpp"
#include "memory/store.hpp"

namespace sleeptime {
namespace {

/// A line that has this much of a withdrawn one's terms, or the other way round, says it again.
constexpr double kLeastOverlapOfRepeat = 0.7;

Stems term_digests(std::string_view text) {
  Stems digests;
  for (const std::string& stem : stems_of(text)) digests.insert(digest_of(stem).substr(8));
  return digests;
}

/// git counts whole seconds.
std::int64_t latest_time_of(const Commit& commit) { return commit.time_ms + 999; }

}  // namespace

std::string withdrawal_trailer(std::string_view text, std::int64_t time_ms) {
  const Stems digests = term_digests(text);
  return fmt::format("Withdrawn: {} {}\n", time_ms, join(Strings(digests.begin(), digests.end()), " "));
}

std::string withdrawal_trailers(const Tree& before, const Tree& after, std::int64_t time_ms) {
  std::string trailers;
  for (const MemoryLine& line : lines_added(after, before)) trailers += withdrawal_trailer(line.text, time_ms);
  return trailers;
}

RecentHistory::RecentHistory(const Repository& repository, std::int64_t since_ms) {
  repository.walk({repository.resolve(kMainRef)}, [&](const Commit& commit) {
    if (commit.parents.size() == 1 && latest_time_of(commit) >= since_ms) read(repository, commit);
    return true;
  });
}

void RecentHistory::read(const Repository& repository, const Commit& commit) {
  sources_.merge(sources_in(commit));
  const std::vector<Strings> recorded = commit.trailers("Withdrawn");
  for (const Strings& words : recorded) {
    if (!words.empty()) withdrawals_.push_back({std::atoll(words[0].c_str()), Stems(words.begin() + 1, words.end())});
  }
  if (commit.author == kReflectorAuthor || commit.author == kAgentAuthor) return;

  const Tree before = repository.tree(commit.first_parent());
  const Tree after = repository.tree(commit.id);
  // An edit by hand has no trailers, and neither has what release 1.0 forgot or undid.
  for (const MemoryLine& line : recorded.empty() ? lines_added(after, before) : std::vector<MemoryLine>()) {
    withdrawals_.push_back({latest_time_of(commit), term_digests(line.text)});
  }
  for (const MemoryLine& line : lines_added(before, after)) {
    sources_.try_emplace(digest_of(line.text), Source{.said_ms = commit.time_ms});
  }
}

bool RecentHistory::is_withdrawn(std::string_view text, std::int64_t said_ms) const {
  if (withdrawals_.empty()) return false;
  const Stems digests = term_digests(text);
  return std::ranges::any_of(withdrawals_, [&](const Withdrawal& withdrawal) {
    return withdrawal.time_ms > said_ms && overlap(withdrawal.digests, digests) >= kLeastOverlapOfRepeat;
  });
}

bool RecentHistory::is_newer(const std::string& line, std::int64_t said_ms) const {
  const auto found = sources_.find(digest_of(line));
  return found != sources_.end() && found->second.said_ms > said_ms;
}

bool RecentHistory::came_from(const std::string& line, const Source& source) const {
  const auto found = sources_.find(digest_of(line));
  return found != sources_.end() && found->second.sentence == source.sentence &&
         found->second.said_ms == source.said_ms;
}

}  // namespace sleeptime
