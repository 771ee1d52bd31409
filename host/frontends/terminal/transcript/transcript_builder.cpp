#include "frontends/terminal/transcript/transcript_builder.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/utility.hpp"
#include "core/message_json.hpp"
#include "frontends/terminal/text/quantities.hpp"

namespace piso::terminal {
namespace {

ItemPtr compaction_item(std::int64_t tokens_before, std::string summary) {
  return summary_item(fmt::format("Compacted from {} tokens", short_count(tokens_before)), std::move(summary));
}

}  // namespace

void TranscriptBuilder::on_event(const Event& event) {
  std::visit(
      Overloaded{
          [&](const event::MessageUpdate& update) { stream(update.delta); },
          [&](const event::MessageEnd& end) {
            if (const auto* reply = end.message->as<AssistantMessage>()) return end_reply(*reply);
            if (end.message->as<ToolResultMessage>() == nullptr) add_message(*end.message);
          },
          [&](const event::ToolExecutionStart& start) { start_card(start.call); },
          [&](const event::ToolExecutionUpdate& update) {
            const auto card = cards_.find(update.call.id);
            if (card != cards_.end()) card->second->show_progress(update.partial_result);
          },
          [&](const event::ToolExecutionEnd& end) { end_card(end.call.id, end.call.name, end.result, end.duration); },
          [&](const event::AgentEnd&) { end_all_cards(); },
          [&](const event::CompactionEnd& end) { end_compaction(end); },
          [&](const event::EntryAppended& added) {
            RenditionPtr rendition = render_({Renderable::Kind::Entry, added.custom_type, added.entry});
            if (rendition) transcript_.add(drawn_item([](Look) { return Lines(); }, std::move(rendition)));
          },
          [&](const event::ExtensionError& fault) {
            notify(fmt::format("plugin {} failed in {}: {}", fault.plugin, fault.event, fault.error), Severity::Error);
          },
          [](const auto&) {},
      },
      event);
}

void TranscriptBuilder::replay(const Messages& messages) {
  for (const MessagePtr& message : messages) add_message(*message);
  end_all_cards();
}

void TranscriptBuilder::add_message(const Message& message) {
  std::visit(
      Overloaded{
          [&](const UserMessage& prompt) { transcript_.add(user_item(prompt)); },
          [&](const AssistantMessage& reply) { add_reply(reply); },
          [&](const ToolResultMessage& answer) { end_card(answer.call_id, answer.tool_name, answer.result, {}); },
          [&](const BashExecution& run) {
            const auto card = ToolCard::of_user(run.command, run.exclude_from_context);
            card->finish(run);
            transcript_.add(card);
          },
          [&](const CustomMessage& custom) {
            if (!custom.display) return;
            const RawJson subject = to_raw(to_json(message));
            transcript_.add(custom_item(custom, render_({Renderable::Kind::Message, custom.custom_type, subject})));
          },
          [&](const BranchSummary& branch) { transcript_.add(summary_item("Left another branch", branch.summary)); },
          [&](const CompactionSummary& past) { transcript_.add(compaction_item(past.tokens_before, past.summary)); },
      },
      message.body);
}

void TranscriptBuilder::add_reply(const AssistantMessage& reply) {
  using Kind = StreamDelta::Kind;
  for (std::size_t index = 0; index < reply.content.size(); ++index) {
    const Block& block = reply.content[index];
    if (const auto* text = std::get_if<Text>(&block)) {
      stream({Kind::Text, StreamDelta::Phase::Delta, index, text->text});
    }
    if (const auto* thought = std::get_if<Thinking>(&block)) {
      stream({Kind::Thinking, StreamDelta::Phase::Delta, index, thought->text});
    }
  }
  end_reply(reply);
  if (reply.failed()) return;
  for (const ToolCall* call : tool_calls_of(reply)) start_card(*call);
}

void TranscriptBuilder::stream(const StreamDelta& delta) {
  using Kind = ProseItem::Kind;
  if (delta.kind == StreamDelta::Kind::ToolCall) return stream_call(delta);
  const Kind kind = delta.kind == StreamDelta::Kind::Text ? Kind::Text
                    : shows_thinking_                     ? Kind::Thinking
                                                          : Kind::HiddenThinking;
  if (kind == Kind::HiddenThinking && delta.phase == StreamDelta::Phase::Start && !thinking_label_.empty()) {
    notify(thinking_label_, Severity::Info);
  }
  std::shared_ptr<ProseItem>& prose = prose_[delta.content_index];
  if (!prose) {
    prose = std::make_shared<ProseItem>(kind);
    transcript_.add(prose);
  }
  if (delta.phase == StreamDelta::Phase::Delta) prose->add(delta.text);
  if (delta.phase == StreamDelta::Phase::End) prose->finish();
}

void TranscriptBuilder::stream_call(const StreamDelta& delta) {
  const bool changes_file = delta.call != nullptr && (delta.call->name == "write" || delta.call->name == "edit");
  if (changes_file && delta.phase == StreamDelta::Phase::Start) {
    const auto started = std::make_shared<DraftItem>(delta.call->name);
    drafts_[delta.content_index] = started;
    transcript_.add(started);
  }
  const auto draft = drafts_.find(delta.content_index);
  if (draft != drafts_.end() && delta.phase == StreamDelta::Phase::Delta) draft->second->add(delta.text);
}

void TranscriptBuilder::end_reply(const AssistantMessage& reply) {
  for (const auto& [index, draft] : std::exchange(drafts_, {})) draft->finish();
  for (const auto& [index, prose] : std::exchange(prose_, {})) prose->finish();
  if (reply.stop_reason == StopReason::Error) notify(reply.error_message, Severity::Error);
  if (reply.stop_reason == StopReason::Length) {
    notify("The reply was cut off at the model's output limit.", Severity::Warning);
  }
}

void TranscriptBuilder::start_card(const ToolCall& call) {
  const auto card = std::make_shared<ToolCard>(call, render_({Renderable::Kind::ToolCall, call.name, call.arguments}));
  cards_.emplace(call.id, card);
  transcript_.add(card);
}

void TranscriptBuilder::end_card(const std::string& call_id, const std::string& tool, const ToolResult& result,
                                 std::optional<Millis> duration) {
  const auto card = cards_.find(call_id);
  if (card == cards_.end()) return;
  card->second->finish(result, duration, render_({Renderable::Kind::ToolResult, tool, to_raw(to_json(result))}));
  cards_.erase(card);
}

void TranscriptBuilder::end_all_cards() {
  for (const auto& [id, card] : std::exchange(cards_, {})) card->finish(ToolResult::error("(no result)"), {}, nullptr);
}

void TranscriptBuilder::end_compaction(const event::CompactionEnd& end) {
  if (end.result) return transcript_.add(compaction_item(end.result->tokens_before, end.result->summary));
  // Whoever asked for a compaction reports its failure.
  if (end.reason != CompactionReason::Manual && !end.aborted) notify(end.error_message, Severity::Error);
}

}  // namespace piso::terminal
