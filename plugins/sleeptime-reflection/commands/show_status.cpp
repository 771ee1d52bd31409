#include <algorithm>
#include <array>
#include <utility>

#include "agent/project.hpp"
#include "agent/status.hpp"
#include "commands/memory_command.hpp"
#include "memory/sync.hpp"
#include "reflection/ledger.hpp"
#include "support/secrets.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

std::string describe_occasions(const Settings& settings) {
  if (settings.trigger == Trigger::Off) return "only when you run `piso reflect`";
  const std::string trigger = settings.trigger != Trigger::StepCount ? "after each compaction"
                              : settings.step_count == 1             ? "after every reply"
                                                         : fmt::format("after every {} replies", settings.step_count);
  return settings.after_session ? "when a session in the terminal ends, and " + trigger : trigger;
}

Strings describe_unread(const MemoryCall& call, const Ledger& ledger) {
  const Tally total = ledger.total();
  if (total.waiting.empty()) return {"nothing"};
  const auto conversations =
      std::ranges::count_if(ledger.accounts(), [](const auto& entry) { return !entry.second.tally.waiting.empty(); });
  Strings lines{fmt::format("{} in {}", counted(total.waiting_within({}), "message", "messages"),
                            counted(conversations, "conversation", "conversations"))};
  if (!call.settings.model.empty()) return lines;

  const std::optional<piso::sdk::Model> model = call.host.models().current();
  for (const auto& [provider, count] : total.waiting) {
    if (model && provider == model->provider) continue;
    lines.push_back(fmt::format("{} waiting for {}, or for `piso reflect`", count,
                                provider.empty() ? "a reply" : "the provider " + one_line(provider, 100)));
  }
  return lines;
}

Strings describe_skipped(const Ledger& ledger) {
  Strings lines = ledger.skipped();
  const auto deleted =
      std::ranges::count_if(ledger.accounts(), [](const auto& entry) { return entry.second.is_deleted; });
  if (deleted > 0) {
    lines.push_back(fmt::format("whatever was unread in {} whose file is deleted or missing",
                                counted(deleted, "session", "sessions")));
  }
  return lines;
}

std::string describe_last_run(const Status& status) {
  using Wording = std::pair<std::string_view, std::string_view>;
  constexpr std::array kWordings{
      Wording{"merged", "it learned something"},
      Wording{"no_changes", "it found nothing new to keep"},
      Wording{"held", "it left a change for your review"},
      Wording{"no_payload", "there was nothing to read"},
      Wording{"waiting", "there was nothing that it may read"},
      Wording{"dirty_uncommitted", "it failed, as its changes were not valid memory"},
      Wording{"parent_dirty", "it could not start"},
      Wording{"merge_conflict", "it failed, as you and it had changed the same line"},
      Wording{"over_budget", "it could not start"},
  };
  if (status.last_result.empty()) return "none yet";
  const auto* found = std::ranges::find(kWordings, status.last_result, &Wording::first);
  return fmt::format("on {} {}{}{}", local_time(status.last_run_ms),
                     found == kWordings.end() ? "it failed" : found->second, status.last_cause.empty() ? "" : ": ",
                     status.last_cause);
}

std::string describe_pause(const Settings& settings, const Status& status) {
  if (!settings.broken_file.empty()) return "until you mend " + settings.broken_file;
  if (settings.trigger == Trigger::Off || status.next_try_ms <= now_ms()) return {};
  return fmt::format("until {}, after {}; `piso reflect` tries now", local_time(status.next_try_ms),
                     counted(status.failures, "failure", "failures"));
}

}  // namespace

std::string show_status(const MemoryCall& call) {
  const Settings settings = call.settings.of_agent(call.host, call.agent);
  const Repository repository = open_memory(call.agent);
  const Ledger ledger(call.host, call.agent, Conversations(call.agent).all_keys());
  const bool is_running = is_reflecting(call.agent);
  const Status status = Status::read(call.agent);
  const std::size_t held = repository.refs(kHeldRefs).size();

  std::string report;
  const auto add = [&](std::string_view label, const Strings& lines) {
    for (const std::string& line : lines) {
      if (line.empty()) continue;
      report += fmt::format("{:10}{}\n", label, line);
      label = "";
    }
  };
  add("memory", {call.agent.memory().string()});
  add("size", {fmt::format("{} of the {} characters that a prompt has room for",
                           prompt_characters(committed_tree(repository)), kMaxPromptCharacters)});
  add("project", {"projects/" + find_project(call.agent, call.host.info().cwd).key});
  add("learns", {describe_occasions(settings)});
  add("unread", describe_unread(call, ledger));
  add("skipped", describe_skipped(ledger));
  add("last run", {is_running ? "running now" : describe_last_run(status)});
  add("paused", {is_running ? "" : describe_pause(settings, status)});
  add("blocked", {find_obstacle(call.agent)});
  add("spent", {fmt::format("{} of {} tokens today", status.spent_today(), settings.daily_tokens)});
  add("review",
      {held == 0 ? "" : fmt::format("{} waiting for you in `piso memory review`", counted(held, "change", "changes"))});
  add("remote", {redact_secrets(remote_url(call.agent))});
  add("sync", {status.sync_problem});
  return report;
}

}  // namespace sleeptime
