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
  enum class Kind { Text, Thinking, HiddenThinking };

  explicit ProseItem(Kind kind);

  void add(std::string_view text);
  void finish() { is_finished_ = true; }

  Lines take_settled(Look look) override { return stream_.take_settled(look.width); }
  Lines rows(Look look) const override;
  bool is_finished() const override { return is_finished_; }

 private:
  Kind kind_;
  Style style_;
  std::string text_;
  MarkdownStream stream_;  ///< What has not passed into scrollback.
  bool is_finished_ = false;
};

}  // namespace piso::terminal
