#include "agent/compaction.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "agent/context_meter.hpp"
#include "base/error.hpp"
#include "core/tokens.hpp"

namespace piso {
namespace {

bool may_open_context(const Message& message) {
  const auto* reply = message.as<AssistantMessage>();
  return reply != nullptr ? !reply->failed() : message.as<ToolResultMessage>() == nullptr;
}

std::int64_t estimate_all(std::span<const MessagePtr> messages) {
  std::int64_t tokens = 0;
  for (const MessagePtr& message : messages) tokens += estimate_tokens(*message);
  return tokens;
}

std::size_t choose_cut(const Messages& messages, const CompactionJob& job) {
  const std::int64_t wanted = std::min(job.keep_recent_tokens, job.context_window / 4);
  if (job.reason != CompactionReason::Overflow) return find_cut(messages, wanted, job.context_window / 2);
  // The server has refused this size, whatever the configured window says.
  const std::int64_t limit = std::min(wanted, estimate_all(messages) / 2);
  return find_cut(messages, limit, limit);
}

struct CompactionPlan {
  event::SessionBeforeCompact proposal;
  std::int64_t kept_tokens = 0;
};

std::optional<CompactionPlan> plan_compaction(const Session& session, const CompactionJob& job) {
  const std::vector<ContextItem> items = session.context();
  Messages messages(items.size());
  std::ranges::transform(items, messages.begin(), &ContextItem::message);

  const auto* earlier = messages.empty() ? nullptr : messages.front()->as<CompactionSummary>();
  const auto first = messages.begin() + (earlier != nullptr ? 1 : 0);
  const std::size_t cut = choose_cut(messages, job);
  const auto kept = messages.begin() + static_cast<std::ptrdiff_t>(cut);
  if (kept <= first) return std::nullopt;

  ContextMeter meter;
  meter.update(messages);
  return CompactionPlan{.proposal = {.reason = job.reason,
                                     .custom_instructions = job.focus,
                                     .messages_to_summarize = Messages(first, kept),
                                     .previous_summary = earlier != nullptr ? earlier->summary : "",
                                     .first_kept_entry_id = items[cut].entry_id,
                                     .tokens_before = meter.tokens(0)},
                        .kept_tokens = estimate_all({kept, messages.end()})};
}

CompactionResult write_summary(const event::SessionBeforeCompact& proposal, const CompactionJob& job) {
  Summary summary = job.summarize(
      {SummaryTask::Purpose::Compaction, proposal.messages_to_summarize, proposal.previous_summary, job.focus});
  return {.summary = std::move(summary.text), .usage = summary.usage};
}

/// A plugin may choose its own cut, but not one that would lose the tail without a word.
void require_in_context(const Session& session, const std::string& entry_id) {
  const std::vector<ContextItem> items = session.context();
  if (std::ranges::find(items, entry_id, &ContextItem::entry_id) == items.end()) {
    throw Error("a plugin's compaction keeps from entry {}, which is not in the conversation", entry_id);
  }
}

}  // namespace

std::optional<std::int64_t> compaction_threshold(const CompactionSettings& settings, std::int64_t context_window) {
  if (!settings.enabled) return std::nullopt;
  const std::int64_t reserve = settings.reserve_tokens;
  if (reserve != CompactionSettings().reserve_tokens && reserve < context_window) return context_window - reserve;
  // The default would take most of a small window, and is within the error of counting in a very large one.
  return context_window - std::clamp(reserve, context_window / 16, context_window / 4);
}

std::size_t find_cut(const Messages& messages, std::int64_t wanted_tokens, std::int64_t max_tokens) {
  std::optional<std::size_t> later_cut;
  std::int64_t tokens = 0;
  for (std::size_t index = messages.size(); index-- > 0;) {
    tokens += estimate_tokens(*messages[index]);
    if (!may_open_context(*messages[index])) continue;
    if (tokens > max_tokens && later_cut) return *later_cut;
    if (tokens >= wanted_tokens) return index;
    later_cut = index;
  }
  return 0;
}

std::optional<CompactionResult> compact(Session& session, EventBus& bus, const CompactionJob& job,
                                        const std::stop_token& stop) {
  auto plan = plan_compaction(session, job);
  if (!plan) return std::nullopt;

  bus.emit(event::CompactionStart{job.reason});
  const auto proposal = bus.emit(std::move(plan->proposal), stop);
  try {
    if (proposal.cancel) throw Error("a plugin cancelled the compaction");
    const bool from_plugin = proposal.compaction.has_value();
    CompactionResult result = from_plugin ? *proposal.compaction : write_summary(proposal, job);
    if (result.first_kept_entry_id.empty()) result.first_kept_entry_id = proposal.first_kept_entry_id;
    if (from_plugin) require_in_context(session, result.first_kept_entry_id);
    result.tokens_before = proposal.tokens_before;
    result.estimated_tokens_after = estimate_tokens(result.summary) + plan->kept_tokens;

    bus.emit(event::SessionCompact{job.reason, session.append_compaction(result, from_plugin), result, from_plugin},
             stop);
    bus.emit(event::CompactionEnd{
        .reason = job.reason, .result = result, .will_retry = job.reason == CompactionReason::Overflow});
    return result;
  } catch (const Error& error) {
    const bool aborted = proposal.cancel || stop.stop_requested();
    bus.emit(
        event::CompactionEnd{.reason = job.reason, .aborted = aborted, .error_message = aborted ? "" : error.what()});
    throw;
  }
}

}  // namespace piso
