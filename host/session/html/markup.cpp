#include "session/html/markup.hpp"

#include <array>

#include <fmt/core.h>
#include <md4c.h>

#include "base/text.hpp"

namespace piso::html {
namespace {

std::string_view tag_of(MD_BLOCKTYPE block, const void* detail) {
  constexpr std::array<std::string_view, 6> kHeadings{"h2", "h3", "h4", "h5", "h6", "h6"};
  switch (block) {
    case MD_BLOCK_H: return kHeadings.at(static_cast<const MD_BLOCK_H_DETAIL*>(detail)->level - 1);
    case MD_BLOCK_P: return "p";
    case MD_BLOCK_QUOTE: return "blockquote";
    case MD_BLOCK_UL: return "ul";
    case MD_BLOCK_OL: return "ol";
    case MD_BLOCK_LI: return "li";
    case MD_BLOCK_HR: return "hr";
    case MD_BLOCK_CODE: return "pre";
    case MD_BLOCK_TABLE: return "table";
    case MD_BLOCK_TR: return "tr";
    case MD_BLOCK_TH: return "th";
    case MD_BLOCK_TD: return "td";
    default: return "";
  }
}

std::string_view tag_of(MD_SPANTYPE span) {
  switch (span) {
    case MD_SPAN_EM: return "em";
    case MD_SPAN_STRONG: return "strong";
    case MD_SPAN_CODE: return "code";
    case MD_SPAN_DEL: return "del";
    default: return "span";
  }
}

int emit(void* page, std::string_view markup) {
  static_cast<std::string*>(page)->append(markup);
  return 0;
}

int enter_block(MD_BLOCKTYPE block, void* detail, void* page) {
  if (block == MD_BLOCK_OL) {
    return emit(page, fmt::format(R"(<ol start="{}">)", static_cast<const MD_BLOCK_OL_DETAIL*>(detail)->start));
  }
  const std::string_view tag = tag_of(block, detail);
  return tag.empty() ? 0 : emit(page, fmt::format("<{}>", tag));
}

int leave_block(MD_BLOCKTYPE block, void* detail, void* page) {
  const std::string_view tag = tag_of(block, detail);
  return tag.empty() || block == MD_BLOCK_HR ? 0 : emit(page, fmt::format("</{}>\n", tag));
}

int enter_span(MD_SPANTYPE span, void*, void* page) { return emit(page, fmt::format("<{}>", tag_of(span))); }

int leave_span(MD_SPANTYPE span, void* detail, void* page) {
  if (span == MD_SPAN_A || span == MD_SPAN_IMG) {
    const MD_ATTRIBUTE& address = span == MD_SPAN_A ? static_cast<const MD_SPAN_A_DETAIL*>(detail)->href
                                                    : static_cast<const MD_SPAN_IMG_DETAIL*>(detail)->src;
    emit(page, fmt::format(" <small>({})</small>", escape({address.text, address.size})));
  }
  return emit(page, fmt::format("</{}>", tag_of(span)));
}

int add_text(MD_TEXTTYPE kind, const MD_CHAR* text, MD_SIZE size, void* page) {
  return emit(page, kind == MD_TEXT_BR || kind == MD_TEXT_SOFTBR ? "<br>\n" : escape({text, size}));
}

}  // namespace

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char c : strip_controls(text)) {
    switch (c) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&#39;"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

std::string render_markdown(std::string_view text) {
  const MD_PARSER parser{.flags = MD_FLAG_NOHTML | MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH,
                         .enter_block = enter_block,
                         .leave_block = leave_block,
                         .enter_span = enter_span,
                         .leave_span = leave_span,
                         .text = add_text};
  const std::string clean = strip_controls(text);
  std::string page;
  if (md_parse(clean.data(), static_cast<MD_SIZE>(clean.size()), &parser, &page) == 0) return page;
  return fmt::format("<pre>{}</pre>", escape(text));
}

}  // namespace piso::html
