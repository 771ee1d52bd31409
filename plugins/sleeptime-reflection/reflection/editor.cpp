#include "reflection/editor.hpp"

#include <algorithm>
#include <set>

#include "admission/questions.hpp"
#include "agent/project.hpp"
#include "memory/prompt.hpp"

namespace sleeptime {
namespace {

constexpr std::string_view kEditorInstructions =
#include "embedded/editor.md.inc"
    ;
/// Said again after the payload, since a small model follows what it read last. A question would get prose.
constexpr std::string_view kEditorTask =
    "Reply with tool calls only. Bring the memory up to date as your instructions say, and then call `finish`.";
constexpr std::int64_t kMaxPayloadTokens = 32'000;
constexpr std::int64_t kMinPayloadTokens = 200;
constexpr std::int64_t kToolSchemaTokens = 900;

Strings project_folders_in(const Agent& agent, const std::vector<PayloadMessage>& messages) {
  std::set<std::string> keys;
  for (const PayloadMessage& message : messages) keys.insert(message.project);
  keys.erase("");
  std::set<std::string> folders;
  for (const std::string& key : keys) {
    for (const std::string& folder : project_with_key(agent, key).folders) folders.insert(folder);
  }
  return {folders.begin(), folders.end()};
}

}  // namespace

std::string Editor::system_prompt(const Strings& project_folders, bool consolidates) const {
  std::string prompt = fmt::format("{}\nThe memory now:\n{}", kEditorInstructions,
                                   render_memory(Snapshot::of(context_.worktree.base_tree()), project_folders));
  if (consolidates) {
    prompt += fmt::format(
        "\nMemory is nearly full: the limits are {} characters a file and {} in the prompt. Consolidate it: merge "
        "entries that overlap, drop what is outdated, and move details to files under notes/.\n",
        kMaxFileCharacters, kMaxPromptCharacters);
  }
  if (context_.settings.has_shell) {
    prompt += "\nIn bash, $MEMORY_DIR is the memory and $TRANSCRIPT_PATH the conversation as JSON. Do not use git.\n";
  }
  return prompt;
}

std::string Editor::fitting_system_prompt(const Task& task) const {
  std::string prompt = system_prompt(project_folders_in(context_.agent, task.messages), task.consolidates);
  if (context_.host.models().estimate_tokens(prompt) - overhead_tokens() <= payload_tokens() / 2) return prompt;
  return system_prompt({}, task.consolidates) +
         "\nThe projects' files are too large to show here: `read` one before you change it.\n";
}

std::string Editor::first_message(const Task& task) const {
  Strings lines;
  for (const PayloadMessage& message : task.messages) lines.push_back(message.prompt_line());
  std::string message = fmt::format("{}{}{}", kPayloadOpen, join(lines, "\n"), kPayloadClose);
  if (!task.withdrawn.empty()) {
    message +=
        fmt::format("The user has since removed what these sentences say from memory. Do not store it again: {}\n",
                    Json(task.withdrawn).dump());
  }
  if (!context_.assignment.instruction.empty()) {
    message += fmt::format("{}{}\n", kInstructionLabel, context_.assignment.instruction);
  }
  return message.append(kEditorTask);
}

std::int64_t Editor::reply_tokens() const {
  const piso::sdk::Model& model = context_.assignment.model;
  return std::min({model.max_tokens, model.context_window / 8, std::int64_t{16'000}});
}

std::int64_t Editor::overhead_tokens() const {
  return context_.host.models().estimate_tokens(system_prompt({}, true) + context_.assignment.instruction) +
         kToolSchemaTokens;
}

std::int64_t Editor::payload_tokens() const {
  const piso::sdk::Model& model = context_.assignment.model;
  // The other half is for the projects' notes, the editor's calls, and the error of the estimate.
  const std::int64_t room = (model.context_window - overhead_tokens() - reply_tokens()) / 2;
  if (room < kMinPayloadTokens) {
    fail("memory leaves no room in the {}-token window of {}; set \"model\" to a larger one", model.context_window,
         model.reference());
  }
  return std::min(room, kMaxPayloadTokens);
}

EditorReport Editor::run(const Task& task, Meter& meter) const {
  const auto& [host, agent, settings, worktree, assignment] = context_;
  const std::string name = agent.id() + "~reflection";
  const std::string system = fitting_system_prompt(task);
  write_record(task.log_folder / "system-prompt.json", {{"agent", name}, {"content", system}}, Durability::Crash);

  piso::sdk::SubAgent sub_agent{
      .system_prompt = system,
      .prompt = first_message(task),
      .model = assignment.model_reference,
      .max_tokens = reply_tokens(),
      .scope = {.root = worktree.folder(),
                .readable = {task.payload_file},
                .environment = {{"MEMORY_DIR", worktree.folder().native()},
                                {"TRANSCRIPT_PATH", task.payload_file.native()},
                                {"PARENT_AGENT_ID", agent.id()},
                                {"AGENT_ID", name}}},
      .pass_parent_gates = false,  // They ask a user, and nobody is there.
      .max_turns = settings.max_steps,
      .timeout = settings.timeout,
      .token_budget =
          assignment.token_budget == 0 ? 0 : std::max<std::int64_t>(assignment.token_budget - meter.spent(), 1),
      .session_file = task.log_folder / "messages.jsonl",
      .count_cost = false,
      // Some services do not let a model think when it must call a tool, and thinking is worth more.
      .forced_tool = settings.has_checks && !assignment.model.json["reasoning"].boolean() ? "*" : ""};
  EditorTools tools(host, worktree);
  tools.add_to(sub_agent, settings.has_shell);

  const std::int64_t sent = host.models().estimate_tokens(system + sub_agent.prompt);
  sub_agent.on<piso::sdk::event::TurnEnd>([&](piso::sdk::event::TurnEnd& turn) { meter.count(turn.message(), sent); });
  const piso::sdk::SubAgentResult result = host.models().run_sub_agent(sub_agent);
  meter.require_whole_prompts();
  if (!result.finished()) fail("{}", result.error);
  return tools.report(result.text);
}

}  // namespace sleeptime
