#include "reflection/reflector.hpp"

#include <algorithm>

#include "memory/held.hpp"
#include "reflection/checked.hpp"
#include "reflection/unchecked.hpp"

namespace sleeptime {
namespace {

/// The instructions and examples of one question.
constexpr std::int64_t kQuestionTokens = 700;
/// Questions come in batches, so any payload would fit. This limits how much work a failure loses.
constexpr std::int64_t kMostQuestionedTokens = 8'000;
/// The model never reads these bytes, but the run holds them. So they count a little, and a payload stays small.
constexpr std::size_t kUnreadBytesPerToken = 200;

}  // namespace

Reflector::Reflector(Host host, const Agent& agent, const Settings& settings, const Worktree& worktree,
                     Assignment assignment)
    : context_{host, agent, settings, worktree, std::move(assignment)} {
  if (settings.has_shell && !host.info().can_confine_shell) {
    fail("\"shell\" is set, but this system has no Landlock to confine it");
  }
}

bool Reflector::only_asks_questions() const { return context_.settings.has_checks && !editor_reads_payload(context_); }

std::int64_t Reflector::overhead_tokens() const {
  return only_asks_questions() ? kQuestionTokens : Editor(context_).overhead_tokens();
}

std::int64_t Reflector::payload_tokens() const {
  return only_asks_questions() ? kMostQuestionedTokens : Editor(context_).payload_tokens();
}

std::int64_t Reflector::tokens_of(const PayloadMessage& message) const {
  if (!only_asks_questions()) return context_.host.models().estimate_tokens(message.prompt_line());
  std::string typed;
  for (const PromptSentence& sentence : message.said.sentences) {
    if (sentence.is_typed) typed += sentence.text + '\n';
  }
  const auto unread = static_cast<std::int64_t>(message.said.text.size() / kUnreadBytesPerToken);
  return unread + (typed.empty() ? 0 : context_.host.models().estimate_tokens(typed));
}

Findings Reflector::run(const std::string& run, const Payload& payload) const {
  const Agent& agent = context_.agent;
  const Editor::Task task{
      .messages = payload.messages,
      .payload_file = agent.payloads() / fmt::format("payload-{}.json", run),
      .log_folder = agent.reflector_logs() / run,
      .consolidates = is_nearly_full(context_.worktree.base_tree()) && !is_consolidation_pending(open_memory(agent))};
  std::vector<Json> records;
  for (const PayloadMessage& message : payload.messages) records.push_back(message.json());
  write_record(task.payload_file, records, Durability::Crash);
  return context_.settings.has_checks ? reflect_checked(context_, task) : reflect_unchecked(context_, task);
}

}  // namespace sleeptime
