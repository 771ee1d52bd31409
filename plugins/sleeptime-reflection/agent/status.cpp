#include "agent/status.hpp"

#include <algorithm>

#include "support/time.hpp"

namespace sleeptime {
namespace {

bool provider_covers(const std::string& provider, const std::string& other) {
  return provider.empty() || other == provider;
}

Json status_json(const Status& status) {
  std::vector<Json::Member> steps;
  for (const auto& [provider, count] : status.steps) {
    steps.push_back({provider, {{"taken", count.taken}, {"reflected", count.reflected}}});
  }
  std::vector<Json::Member> compactions;
  for (const auto& [key, at] : status.compactions) {
    compactions.push_back({key, {{"provider", at.provider}, {"position", at.position}}});
  }
  std::vector<Json::Member> sessions;
  for (const auto& [provider, lengths] : status.terminal_sessions) {
    std::vector<Json::Member> members;
    for (const auto& [key, length] : lengths) members.emplace_back(key, length);
    sessions.emplace_back(provider, Json::object(members));
  }
  return {{"steps", Json::object(steps)},
          {"compactions", Json::object(compactions)},
          {"lastResult", status.last_result},
          {"lastCause", status.last_cause},
          {"lastRunAt", status.last_run_ms},
          {"failures", status.failures},
          {"nextTryAt", status.next_try_ms},
          {"spendDate", status.spend_date},
          {"spentTokens", status.spent_tokens},
          {"syncProblem", status.sync_problem},
          {"notice", status.notice},
          {"announced", status.has_announced_triggers},
          {"announcedAfterSession", status.has_announced_after_session},
          {"terminalSessions", Json::object(sessions)}};
}

}  // namespace

Status Status::read(const Agent& agent) {
  const Json json = read_record(agent / "status.json");
  Status status{.last_result = json["lastResult"].string(),
                .last_cause = json["lastCause"].string(),
                .last_run_ms = json["lastRunAt"].integer(),
                .failures = json["failures"].integer(),
                .next_try_ms = json["nextTryAt"].integer(),
                .spend_date = json["spendDate"].string(),
                .spent_tokens = json["spentTokens"].integer(),
                .sync_problem = json["syncProblem"].string(),
                .notice = json["notice"].string(),
                .has_announced_triggers = json["announced"].boolean(),
                .has_announced_after_session = json["announcedAfterSession"].boolean()};
  for (const auto& [provider, count] : json["steps"].members()) {
    status.steps[provider] = {count["taken"].integer(), count["reflected"].integer()};
  }
  for (const auto& [key, at] : json["compactions"].members()) {
    status.compactions[key] = {at["provider"].string(), static_cast<std::uint64_t>(at["position"].integer())};
  }
  for (const auto& [provider, lengths] : json["terminalSessions"].members()) {
    for (const auto& [key, length] : lengths.members()) {
      status.terminal_sessions[provider][key] = static_cast<std::uint64_t>(length.integer());
    }
  }
  return status;
}

Status Status::update(const Agent& agent, const std::function<void(Status&)>& change) {
  const FileLock lock = FileLock::acquire(agent / "status.lock");
  Status status = read(agent);
  change(status);
  write_record(agent / "status.json", status_json(status), Durability::Crash);
  return status;
}

bool Status::is_due(const Settings& settings, const std::string& provider) const {
  const auto counts = [&](const std::string& other) { return provider_covers(provider, other); };
  if (settings.trigger == Trigger::CompactionEvent) {
    return std::ranges::any_of(compactions, [&](const auto& entry) { return counts(entry.second.provider); });
  }
  std::int64_t unreflected = 0;
  for (const auto& [name, count] : steps) {
    if (counts(name)) unreflected += count.taken - count.reflected;
  }
  return settings.trigger == Trigger::StepCount && unreflected >= settings.step_count;
}

void Status::note_terminal_session(const std::string& provider, const std::string& key, std::uint64_t length) {
  // While reflection is off, none is ever taken out. The oldest only lose their place at the head of the backlog.
  constexpr std::size_t kMostKept = 100;
  Lengths& lengths = terminal_sessions[provider];
  if (lengths.size() >= kMostKept && !lengths.contains(key)) lengths.erase(lengths.begin());
  lengths[key] = length;
}

std::set<std::string> Status::terminal_keys(const std::string& provider) const {
  std::set<std::string> keys;
  for (const auto& [name, lengths] : terminal_sessions) {
    if (!provider_covers(provider, name)) continue;
    for (const auto& [key, length] : lengths) keys.insert(key);
  }
  return keys;
}

void Status::note_reflected(const std::map<std::string, std::int64_t>& steps_read, const Watermarks& moved) {
  for (const auto& [provider, count] : steps_read) {
    Steps& own = steps[provider];
    own.reflected = std::min(own.reflected + count, own.taken);
  }
  std::erase_if(compactions, [&](const auto& entry) {
    const auto progress = moved.find(entry.first);
    return progress != moved.end() && progress->second.watermark.position >= entry.second.position &&
           !progress->second.provider_watermarks.contains(entry.second.provider);
  });
}

void Status::clear_triggers(const Status& earlier, const std::string& provider) {
  for (const auto& [name, count] : earlier.steps) {
    Steps& own = steps[name];
    if (provider_covers(provider, name)) own.reflected = std::min(std::max(own.reflected, count.taken), own.taken);
  }
  std::erase_if(compactions, [&](const auto& entry) {
    const auto same = earlier.compactions.find(entry.first);
    return provider_covers(provider, entry.second.provider) && same != earlier.compactions.end() &&
           same->second.position == entry.second.position;
  });
}

void Status::clear_terminal_sessions(const Status& earlier, const std::string& provider,
                                     const std::function<bool(const std::string& key)>& is_read) {
  for (const auto& [name, lengths] : earlier.terminal_sessions) {
    if (!provider_covers(provider, name)) continue;
    Lengths& now = terminal_sessions[name];
    for (const auto& [key, length] : lengths) {
      if (now.contains(key) && now[key] == length && is_read(key)) now.erase(key);
    }
  }
}

std::int64_t Status::spent_today() const { return spend_date == local_date(now_ms()) ? spent_tokens : 0; }

void Status::spend(std::int64_t tokens) {
  spent_tokens = spent_today() + tokens;
  spend_date = local_date(now_ms());
}

void Status::back_off() {
  constexpr std::int64_t kMinute = 60'000;
  next_try_ms = now_ms() + std::min(kMinute << std::clamp<std::int64_t>(failures, 0, 5), 30 * kMinute);
  ++failures;
}

bool has_ended_session(const Agent& agent, const Status& status, const std::string& provider) {
  return std::ranges::any_of(status.terminal_keys(provider),
                             [&](const std::string& key) { return !FileLock::is_held(agent.session_lock(key)); });
}

}  // namespace sleeptime
