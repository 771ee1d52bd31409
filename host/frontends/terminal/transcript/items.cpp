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
  bool is_folded(Look look) const override {
    return rendition_ && rows({look.width, false}) != rows({look.width, true});
  }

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
  bool is_folded(Look) const override { return true; }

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

}  // namespace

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

ItemPtr user_item(const UserMessage& message) {
  return drawn_item([text = with_image_notes(message.content), plugin = message.plugin](Look look) {
    Lines rows = wrap_text(text, plugin.empty() ? kBold : Style{}, look.width - 2);
    if (!plugin.empty()) rows.push_back(clip(Line("from " + plugin, kMuted), look.width - 2));
    return hang(std::move(rows), Line("▌ ", kAccent), Line("▌ ", kAccent));
  });
}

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
