#include "admission/workarounds.hpp"

#include <algorithm>
#include <map>

#include "language/terms.hpp"

namespace sleeptime {
namespace {

constexpr std::size_t kMostWorkarounds = 2;
constexpr std::size_t kMaxCommandCharacters = 120;
/// An agent looks around for a few commands before it tries again.
constexpr std::size_t kMostCommandsBetween = 4;

struct CommandResult {
  std::string command;
  const PayloadMessage* result;
};

/// What these do depends on the task, so their failures teach nothing.
bool only_looks_around(std::string_view command) {
  return leading_phrase(command, {"cat", "ls", "grep", "rg", "find", "head", "tail", "sed", "echo", "which", "test",
                                  "diff", "rm", "mv", "cp", "mkdir", "git"}) > 0;
}

std::vector<CommandResult> commands_in(const std::vector<PayloadMessage>& messages) {
  std::map<std::pair<std::string, std::string>, std::string> commands;  // By conversation and call.
  std::vector<CommandResult> results;
  for (const PayloadMessage& message : messages) {
    for (const auto& [id, command] : message.said.shell_calls) commands[{message.conversation, id}] = trim(command);
    const auto call = commands.find({message.conversation, message.said.call_id});
    if (message.said.role != "tool" || call == commands.end()) continue;
    const std::string& command = call->second;
    if (command.size() <= kMaxCommandCharacters && !contains(command, "\n") && !only_looks_around(command)) {
      results.push_back({command, &message});
    }
  }
  return results;
}

const CommandResult* find_working_form(const std::vector<CommandResult>& results, std::size_t index) {
  const CommandResult& failed = results[index];
  const auto has_worked = [&](const CommandResult& it) {
    return it.command == failed.command && !it.result->said.is_error;
  };
  if (std::ranges::any_of(results, has_worked)) return nullptr;
  for (std::size_t next = index + 1; next < std::min(results.size(), index + 2 + kMostCommandsBetween); ++next) {
    const CommandResult& later = results[next];
    if (later.result->conversation == failed.result->conversation && !later.result->said.is_error &&
        overlap(stems_of(later.command), stems_of(failed.command)) >= 0.5) {
      return &later;
    }
  }
  return nullptr;
}

}  // namespace

std::vector<Suggestion> suggest_workarounds(const Questioner& questioner, const Agent& agent,
                                            const std::vector<PayloadMessage>& messages) {
  const std::vector<CommandResult> results = commands_in(messages);
  std::vector<Workaround> workarounds;
  std::vector<const PayloadMessage*> successes;
  for (std::size_t index = 0; index < results.size() && workarounds.size() < kMostWorkarounds; ++index) {
    const CommandResult* working = find_working_form(results, index);
    if (working == nullptr || std::ranges::count(workarounds, working->command, &Workaround::worked) > 0) continue;
    workarounds.push_back({results[index].command, one_line(results[index].result->said.text, 200), working->command});
    successes.push_back(working->result);
  }

  std::vector<Suggestion> suggestions;
  const std::vector<bool> lasts = judge_workarounds(questioner, workarounds);
  for (std::size_t index = 0; index < workarounds.size(); ++index) {
    if (!lasts[index]) continue;
    suggestions.push_back(
        {fmt::format("Run `{}`, since `{}` fails here.", workarounds[index].worked, workarounds[index].failed),
         project_with_key(agent, successes[index]->project), "the agent found it out, and you did not say it",
         successes[index]->said.time_ms});
  }
  return suggestions;
}

}  // namespace sleeptime
