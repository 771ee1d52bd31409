#include "frontends/terminal/transcript/items.hpp"

#include "base/text.hpp"
#include "frontends/terminal/text/layout.hpp"

namespace piso::terminal {
namespace {

class DrawnItem final : public Item {
 public:
  DrawnItem(Drawing drawing, RenditionPtr rendition) : drawing_(std::move(drawing)), rendition_(std::move(rendition)) {}

  Lines rows(Look look) const override {
    if (!rendition_) return drawing_(look);
    const auto& lines = rendition_->lines(look);
    return lines ? from_styled(*lines, look.width) : rendition_->is_awaited ? Lines() : drawing_(look);
  }
  bool is_finished() const override { return !rendition_ || !rendition_->is_awaited; }

 private:
  Drawing drawing_;
  RenditionPtr rendition_;
};

class SummaryItem final : public Item {
 public:
  SummaryItem(std::string title, std::string summary) : title_(std::move(title)), summary_(std::move(summary)) {}

  Lines rows(Look look) const override {
    Lines rows =
        marked(Line("◆ ", kAccent), title_ + (look.expanded ? "" : " (Ctrl+O shows the summary)"), kMuted, look.width);
    if (look.expanded) append(rows, hang(render_markdown(summary_, look.width - 2), Line("  "), Line("  ")));
    return rows;
  }

 private:
  std::string title_;
  std::string summary_;
};

std::string with_image_notes(const Content& content) {
  std::string text = text_of(content);
  for (const Block& block : content) {
    if (const auto* image = std::get_if<Image>(&block)) text += "\n[" + image->mime_type + ']';
  }
  return text;
}

class PromptItem final : public Item {
 public:
  explicit PromptItem(const UserMessage& message) : text_(with_image_notes(message.content)), plugin_(message.plugin) {}

  Lines rows(Look look) const override {
    Lines rows = wrap_text(text_, plugin_.empty() ? kBold : Style{}, look.width - 2);
    if (!plugin_.empty()) rows.push_back(clip(Line("from " + plugin_, kMuted), look.width - 2));
    return hang(std::move(rows), Line("▌ ", kAccent), Line("▌ ", kAccent));
  }
  bool is_prompt() const override { return plugin_.empty(); }

 private:
  std::string text_;
  std::string plugin_;
};

}  // namespace

ProseItem::ProseItem(Kind kind)
    : kind_(kind), style_(kind == Kind::Text ? Style{} : Style{.ink = Ink::Muted, .italic = true}), stream_(style_) {}

void ProseItem::add(std::string_view text) {
  text_ += text;
  if (kind_ != Kind::HiddenThinking) stream_.add(text);
}

Lines ProseItem::rows(Look look) const {
  return look.expanded ? render_markdown(text_, look.width, style_) : stream_.preview(look.width);
}

ItemPtr drawn_item(Drawing drawing, RenditionPtr rendition) {
  return std::make_shared<DrawnItem>(std::move(drawing), std::move(rendition));
}

ItemPtr notice_item(std::string text, Severity severity) {
  return drawn_item([text = std::move(text), severity](Look look) {
    if (severity == Severity::Info) return marked(Line("· ", kMuted), trim(text), kMuted, look.width);
    const Style style{severity == Severity::Error ? Ink::Error : Ink::Warning};
    return marked(Line(severity == Severity::Error ? "✗ " : "! ", style), trim(text), style, look.width);
  });
}

ItemPtr user_item(const UserMessage& message) { return std::make_shared<PromptItem>(message); }

ItemPtr custom_item(const CustomMessage& message, RenditionPtr rendition) {
  const auto drawing = [type = message.custom_type, text = with_image_notes(message.content)](Look look) {
    Lines rows = marked(Line("◆ ", kAccent), type, kMuted, look.width);
    append(rows, hang(render_markdown(text, look.width - 2), Line("  "), Line("  ")));
    return rows;
  };
  return drawn_item(drawing, std::move(rendition));
}

ItemPtr summary_item(std::string title, std::string summary) {
  return std::make_shared<SummaryItem>(std::move(title), std::move(summary));
}

}  // namespace piso::terminal
