#include "agent/status.hpp"

#include <algorithm>

#include "support/time.hpp"

namespace sleeptime {
namespace {

Json status_json(const Status& status) {
  std::vector<Json::Member> steps;
  for (const auto& [provider, count] : status.steps) {
    steps.push_back({provider, {{"taken", count.taken}, {"reflected", count.reflected}}});
  }
  std::vector<Json::Member> compactions;
  for (const auto& [key, at] : status.compactions) {
    compactions.push_back({key, {{"provider", at.provider}, {"position", at.position}}});
  }
  return {{"steps", Json::object(steps)},       {"compactions", Json::object(compactions)},
          {"lastResult", status.last_result},   {"lastCause", status.last_cause},
          {"lastRunAt", status.last_run_ms},    {"failures", status.failures},
          {"nextTryAt", status.next_try_ms},    {"spendDate", status.spend_date},
          {"spentTokens", status.spent_tokens}, {"syncProblem", status.sync_problem},
          {"announced", status.is_announced}};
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
                .is_announced = json["announced"].boolean()};
  for (const auto& [provider, count] : json["steps"].members()) {
    status.steps[provider] = {count["taken"].integer(), count["reflected"].integer()};
  }
  for (const auto& [key, at] : json["compactions"].members()) {
    status.compactions[key] = {at["provider"].string(), static_cast<std::uint64_t>(at["position"].integer())};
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
  const auto counts = [&](const std::string& other) { return provider.empty() || other == provider; };
  if (settings.trigger == Trigger::CompactionEvent) {
    return std::ranges::any_of(compactions, [&](const auto& entry) { return counts(entry.second.provider); });
  }
  std::int64_t unreflected = 0;
  for (const auto& [name, count] : steps) unreflected += counts(name) ? count.taken - count.reflected : 0;
  return settings.trigger == Trigger::StepCount && unreflected >= settings.step_count;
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

}  // namespace sleeptime
