#pragma once

#include <functional>
#include <map>
#include <string>

#include "core/events.hpp"
#include "frontends/terminal/transcript/items.hpp"
#include "frontends/terminal/transcript/tool_card.hpp"
#include "frontends/terminal/transcript/transcript.hpp"
#include "runtime/extensions.hpp"

namespace piso::terminal {

/// Turns what happens in a session into items of the transcript.
class TranscriptBuilder {
 public:
  using Render = std::function<RenditionPtr(Renderable)>;

  TranscriptBuilder(Transcript& transcript, Render render) : transcript_(transcript), render_(std::move(render)) {}

  /// Returns the new state.
  bool toggle_thinking() {
    shows_thinking_ = !shows_thinking_;
    return shows_thinking_;
  }
  void show_thinking(bool is_shown) { shows_thinking_ = is_shown; }
  void set_thinking_label(std::string label) { thinking_label_ = std::move(label); }

  void on_event(const Event& event);
  /// Adds messages that were stored, as when a conversation is resumed.
  void replay(const Messages& messages);

 private:
  void add_message(const Message& message);
  void add_reply(const AssistantMessage& reply);
  void stream(const StreamDelta& delta);
  void stream_call(const StreamDelta& delta);
  void end_reply(const AssistantMessage& reply);
  void start_card(const ToolCall& call);
  void end_card(const std::string& call_id, const std::string& tool, const ToolResult& result,
                std::optional<Millis> duration);
  void end_all_cards();
  void end_compaction(const event::CompactionEnd& end);
  void notify(std::string text, Severity severity) { transcript_.add(notice_item(std::move(text), severity)); }

  Transcript& transcript_;
  Render render_;
  bool shows_thinking_ = true;
  std::string thinking_label_;                                   ///< Stands for thinking that is hidden.
  std::map<std::size_t, std::shared_ptr<ProseItem>> prose_;      ///< Of the reply under way, by content index.
  std::map<std::size_t, std::shared_ptr<DraftItem>> drafts_;     ///< Likewise.
  std::multimap<std::string, std::shared_ptr<ToolCard>> cards_;  ///< Running, by call id.
};

}  // namespace piso::terminal
