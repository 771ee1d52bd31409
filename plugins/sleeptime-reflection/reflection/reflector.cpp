#include "reflection/reflector.hpp"

#include <algorithm>

#include "agent/project.hpp"
#include "memory/prompt.hpp"

namespace sleeptime {
namespace {

constexpr std::string_view kInstructions =
#include "embedded/instructions.md.inc"
    ;
/// Said again after the payload, since a small model follows what it read last. A question would get prose.
constexpr std::string_view kTask =
    "Reply with tool calls only. Call `remember` once for each coding rule that the user gave or changed above, and "
    "then for any other lasting preference. Its `text` starts with a verb, has the exact names and values, and at "
    "most 15 words. Then call `finish`.";
constexpr std::int64_t kMaxPayloadTokens = 32'000;
constexpr std::int64_t kMinPayloadTokens = 200;
constexpr std::int64_t kToolSchemaTokens = 900;

/// The folders of notes that hold for the payload's messages.
Strings projects_in(const Agent& agent, const Payload& payload) {
  Strings projects;
  for (const PayloadMessage& message : payload.messages) {
    if (!message.project.empty() && std::ranges::count(projects, message.project) == 0) {
      const Strings folders = project_with_key(agent, message.project).folders;
      projects.insert(projects.end(), folders.begin(), folders.end());
    }
  }
  return projects;
}

bool is_nearly_full(const Tree& tree) {
  const auto is_large = [](const auto& file) {
    return !is_stray(file.first) && count_characters(file.second) > kMaxFileCharacters * 4 / 5;
  };
  return prompt_characters(tree) > kMaxPromptCharacters * 4 / 5 || std::ranges::any_of(tree, is_large);
}

/// Ollama, for one, drops the start of a prompt that exceeds its context and says nothing.
void check_prompt_arrived(std::int64_t sent, std::int64_t counted) {
  if (sent <= 4000 || counted == 0 || 2 * counted >= sent) return;
  fail(
      "the server cut the prompt: it counted {} of about {} tokens; raise its context size, or lower contextWindow in "
      "models.json",
      counted, sent);
}

}  // namespace

Reflector::Reflector(Host host, const Agent& agent, const Settings& settings, const Worktree& worktree,
                     Assignment assignment)
    : host_(host), agent_(agent), settings_(settings), worktree_(worktree), assignment_(std::move(assignment)) {
  if (settings.has_shell && !host.info().can_confine_shell) {
    fail("\"shell\" is set, but this system has no Landlock to confine it");
  }
}

std::string Reflector::system_prompt(const Strings& projects) const {
  const Tree& tree = worktree_.base_tree();
  std::string prompt =
      fmt::format("{}\nThe memory now:\n{}", kInstructions, render_memory(Snapshot::of(tree), projects));
  if (is_nearly_full(tree)) {
    prompt += fmt::format(
        "\nMemory is nearly full: the limits are {} characters a file and {} in the prompt. Consolidate it: merge "
        "entries that overlap, drop what is outdated, and move details to files under notes/.\n",
        kMaxFileCharacters, kMaxPromptCharacters);
  }
  if (settings_.has_shell) {
    prompt += "\nIn bash, $MEMORY_DIR is the memory and $TRANSCRIPT_PATH the conversation as JSON. Do not use git.\n";
  }
  return prompt;
}

std::string Reflector::first_message(const Payload& payload) const {
  Strings lines;
  for (const PayloadMessage& message : payload.messages) lines.push_back(message.prompt_line());
  const std::string instruction =
      assignment_.instruction.empty() ? "" : std::string(kInstructionLabel) + assignment_.instruction + '\n';
  return fmt::format("{}{}{}{}{}", kPayloadOpen, join(lines, "\n"), kPayloadClose, instruction, kTask);
}

std::int64_t Reflector::reply_tokens() const {
  return std::min({assignment_.model.max_tokens, assignment_.model.context_window / 8, std::int64_t{16'000}});
}

std::int64_t Reflector::overhead_tokens() const {
  return host_.models().estimate_tokens(system_prompt({}) + assignment_.instruction) + kToolSchemaTokens;
}

std::int64_t Reflector::payload_tokens() const {
  // The other half is for the projects' notes, the reflector's calls, and the error of the estimate.
  const std::int64_t room = (assignment_.model.context_window - overhead_tokens() - reply_tokens()) / 2;
  if (room < kMinPayloadTokens) {
    fail("memory leaves no room in the {}-token window of {}; set \"model\" to a larger one",
         assignment_.model.context_window, assignment_.model.reference());
  }
  return std::min(room, kMaxPayloadTokens);
}

std::int64_t Reflector::tokens_of(const PayloadMessage& message) const {
  return host_.models().estimate_tokens(message.prompt_line());
}

Findings Reflector::run(const std::string& run, const Payload& payload) {
  const Path payload_file = agent_.payloads() / fmt::format("payload-{}.json", run);
  std::vector<Json> records;
  for (const PayloadMessage& message : payload.messages) records.push_back(message.json());
  write_record(payload_file, records, Durability::Crash);
  const piso::sdk::ToolScope scope{.root = worktree_.folder(),
                                   .readable = {payload_file},
                                   .environment = {{"MEMORY_DIR", worktree_.folder().native()},
                                                   {"TRANSCRIPT_PATH", payload_file.native()},
                                                   {"PARENT_AGENT_ID", agent_.id()},
                                                   {"AGENT_ID", agent_.id() + "~reflection"}}};

  const auto estimate = [&](const std::string& text) { return host_.models().estimate_tokens(text); };
  std::string system = system_prompt(projects_in(agent_, payload));
  if (estimate(system) - overhead_tokens() > payload_tokens() / 2) {
    system = system_prompt({}) + "\nThe projects' files are too large to show here: `read` one before you change it.\n";
  }
  const Path log = agent_.reflector_logs() / run;
  write_record(log / "system-prompt.json", {{"agent", agent_.id() + "~reflection"}, {"content", system}},
               Durability::Crash);

  piso::sdk::SubAgent sub_agent{.system_prompt = system,
                                .prompt = first_message(payload),
                                .model = assignment_.model_reference,
                                .max_tokens = reply_tokens(),
                                .scope = scope,
                                .pass_parent_gates = false,  // They ask a user, and nobody is there.
                                .max_turns = settings_.max_steps,
                                .timeout = settings_.timeout,
                                .token_budget = assignment_.token_budget,
                                .session_file = log / "messages.jsonl",
                                .count_cost = false};
  ReflectorTools tools(host_, worktree_);
  tools.equip(sub_agent, settings_.has_shell);

  const std::int64_t sent = estimate(system) + estimate(sub_agent.prompt);
  std::int64_t least_counted = 0;
  sub_agent.on<piso::sdk::event::TurnEnd>([&](piso::sdk::event::TurnEnd& turn) {
    const Json usage = turn.message()["usage"];
    const std::int64_t counted =
        usage["input"].integer() + usage["cacheRead"].integer() + usage["cacheWrite"].integer();
    if (counted > 0 && (least_counted == 0 || counted < least_counted)) least_counted = counted;
    if (counted > 0 || turn.stop_reason() != "error") {
      assignment_.on_spend((counted > 0 ? counted : sent) + usage["output"].integer());
    }
  });

  const piso::sdk::SubAgentResult result = host_.models().run_sub_agent(sub_agent);
  check_prompt_arrived(sent, least_counted);
  if (!result.finished()) fail("{}", result.error);
  return tools.findings(result.text);
}

}  // namespace sleeptime
