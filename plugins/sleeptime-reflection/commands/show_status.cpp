#include "agent/project.hpp"
#include "agent/status.hpp"
#include "commands/memory_command.hpp"
#include "memory/sync.hpp"
#include "reflection/run.hpp"
#include "support/secrets.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

std::string describe_backlog(const MemoryCall& call) {
  constexpr std::size_t kMostCounted = 10'000;
  Backlog backlog = open_backlog(call.host, call.agent, Conversations(call.agent).unreflected().keys(), "");
  std::size_t messages = 0;
  Watermarks conversations;
  while (!backlog.empty() && messages < kMostCounted) {
    Payload part =
        backlog.take(1 << 20, [](const PayloadMessage& message) { return std::ssize(message.said.text) / 4; });
    messages += part.messages.size();
    conversations.merge(part.watermarks);
  }
  return fmt::format("{}{} message(s) in {} conversation(s)", backlog.empty() ? "" : "over ", messages,
                     conversations.size());
}

}  // namespace

std::string show_status(const MemoryCall& call) {
  const Settings settings = call.settings.of_agent(call.host, call.agent);
  const Repository repository = open_memory(call.agent);
  const Status status = Status::read(call.agent);
  const bool is_running = is_reflecting(call.agent);
  const std::size_t held = repository.refs(kHeldRefs).size();

  std::string report;
  const auto add = [&](std::string_view label, const std::string& value) {
    report += value.empty() ? "" : fmt::format("{:10}{}\n", label, value);
  };
  add("memory", call.agent.memory());
  add("prompt",
      fmt::format("{} of {} characters", prompt_characters(committed_tree(repository)), kMaxPromptCharacters));
  add("project", "projects/" + find_project(call.agent, call.host.info().cwd).key);
  add("trigger", settings.trigger == Trigger::StepCount ? fmt::format("step-count, every {}", settings.step_count)
                                                        : name_of(settings.trigger));
  add("backlog", describe_backlog(call));
  add("last run", is_running ? "running now"
                  : status.last_result.empty()
                      ? "none yet"
                      : fmt::format("{} {}{}{}", local_time(status.last_run_ms), status.last_result,
                                    status.last_cause.empty() ? "" : ": ", status.last_cause));
  add("next try", !settings.broken_file.empty()      ? "paused until you mend " + settings.broken_file
                  : settings.trigger == Trigger::Off ? "only with `piso reflect`"
                  : !is_running && status.next_try_ms > now_ms()
                      ? fmt::format("not before {}, after {} failure(s); `piso reflect` tries now",
                                    local_time(status.next_try_ms), status.failures)
                      : "at the next trigger");
  add("spent", fmt::format("{} of {} tokens today", status.spent_today(), settings.daily_tokens));
  add("blocked", find_obstacle(call.agent));
  add("held", held == 0 ? "" : fmt::format("{} change(s); see `piso memory review`", held));
  add("remote", redact_secrets(remote_url(call.agent)));
  add("sync", status.sync_problem);
  return report;
}

}  // namespace sleeptime
