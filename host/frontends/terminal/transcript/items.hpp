// How messages and notices look.
#pragma once

#include <string>

#include "core/message.hpp"
#include "frontends/terminal/markdown/markdown_stream.hpp"
#include "frontends/terminal/transcript/item.hpp"

namespace piso::terminal {

/// A plugin's rendition takes the drawing's place.
ItemPtr drawn_item(Drawing drawing, RenditionPtr rendition = nullptr);
ItemPtr notice_item(std::string text, Severity severity);
ItemPtr user_item(const UserMessage& message);
ItemPtr custom_item(const CustomMessage& message, RenditionPtr rendition);
/// Only the title shows until it is expanded.
ItemPtr summary_item(std::string title, std::string summary);

/// A block of a reply's text or thinking.
class ProseItem final : public Item {
 public:
  explicit ProseItem(bool is_thinking) : stream_(is_thinking ? Style{.ink = Ink::Muted, .italic = true} : Style{}) {}

  void add(std::string_view text) { stream_.add(text); }
  void finish() { is_finished_ = true; }

  Lines take_settled(Look look) override { return stream_.take_settled(look.width); }
  Lines rows(Look look) const override { return stream_.preview(look.width); }
  bool is_finished() const override { return is_finished_; }

 private:
  MarkdownStream stream_;
  bool is_finished_ = false;
};

}  // namespace piso::terminal
