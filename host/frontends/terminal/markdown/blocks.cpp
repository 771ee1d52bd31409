// md4c calls BlockRenderer as it enters and leaves each block and span. The renderer keeps a stack of styles and a
// stack of margins, collects text into the current line, and wraps that behind the innermost margin when its block
// ends.
#include "frontends/terminal/markdown/blocks.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <md4c.h>

#include "base/text.hpp"
#include "frontends/terminal/markdown/table.hpp"
#include "frontends/terminal/text/layout.hpp"

namespace piso::terminal {
namespace {

std::string attribute_text(const MD_ATTRIBUTE& attribute) {
  return attribute.size == 0 ? "" : std::string(attribute.text, attribute.size);
}

std::string decode_entity(std::string_view entity) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kNamed{
      {{"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&apos;", "'"}, {"&nbsp;", " "}}};
  for (const auto& [name, text] : kNamed) {
    if (name == entity) return std::string(text);
  }
  if (!entity.starts_with("&#")) return std::string(entity);
  const bool is_hex = entity[2] == 'x' || entity[2] == 'X';
  std::uint32_t code = 0;
  std::from_chars(entity.data() + (is_hex ? 3 : 2), entity.data() + entity.size(), code, is_hex ? 16 : 10);
  return encode_utf8(code);
}

class BlockRenderer {
 public:
  BlockRenderer(std::string_view source, const Style& base, int width)
      : source_(source), width_(width), styles_{base} {}

  void enter_block(MD_BLOCKTYPE type, const void* detail) {
    flush_paragraph();
    Style style = styles_.back();
    switch (type) {
      case MD_BLOCK_QUOTE: indent(Line("│ ", kBorder), Line("│ ", kBorder)); break;
      case MD_BLOCK_UL: numbers_.emplace_back(); break;
      case MD_BLOCK_OL: numbers_.emplace_back(static_cast<const MD_BLOCK_OL_DETAIL*>(detail)->start); break;
      case MD_BLOCK_LI: enter_item(*static_cast<const MD_BLOCK_LI_DETAIL*>(detail)); break;
      case MD_BLOCK_HR: emit({rule(room())}); break;
      case MD_BLOCK_H:
        style.bold = true;
        if (style.ink == Ink::Plain && static_cast<const MD_BLOCK_H_DETAIL*>(detail)->level <= 2) {
          style.ink = Ink::Accent;
        }
        break;
      case MD_BLOCK_CODE: code_.emplace(); break;
      case MD_BLOCK_TR: table_.rows.emplace_back(); break;
      case MD_BLOCK_TH:
        style.bold = true;
        table_.alignments.push_back(alignment_of(static_cast<const MD_BLOCK_TD_DETAIL*>(detail)->align));
        break;
      default: break;
    }
    styles_.push_back(style);
  }

  void leave_block(MD_BLOCKTYPE type, const void* detail) {
    styles_.pop_back();
    if (type == MD_BLOCK_TH || type == MD_BLOCK_TD) return table_.rows.back().push_back(std::exchange(line_, {}));
    flush_paragraph();
    switch (type) {
      case MD_BLOCK_LI:
        if (!margins_.back().is_used) emit({Line()});
        margins_.pop_back();
        return;
      case MD_BLOCK_UL:
      case MD_BLOCK_OL:
        numbers_.pop_back();
        if (!numbers_.empty()) return;
        break;
      case MD_BLOCK_QUOTE: margins_.pop_back(); break;
      case MD_BLOCK_CODE: flush_code(attribute_text(static_cast<const MD_BLOCK_CODE_DETAIL*>(detail)->lang)); break;
      case MD_BLOCK_TABLE: emit(render_table(std::exchange(table_, {}), room())); break;
      case MD_BLOCK_THEAD:
      case MD_BLOCK_TBODY:
      case MD_BLOCK_TR: return;
      default: break;
    }
    wants_gap_ = true;
  }

  void enter_span(MD_SPANTYPE type) {
    Style style = styles_.back();
    style.italic |= type == MD_SPAN_EM;
    style.bold |= type == MD_SPAN_STRONG;
    style.struck |= type == MD_SPAN_DEL;
    style.underline |= type == MD_SPAN_A || type == MD_SPAN_IMG;
    if (type == MD_SPAN_CODE && style.ink == Ink::Plain) style.ink = Ink::Code;
    styles_.push_back(style);
  }

  void leave_span(MD_SPANTYPE type, const void* detail) {
    if (styles_.size() > 2) styles_.pop_back();
    if (type != MD_SPAN_A && type != MD_SPAN_IMG) return;
    const std::string target = attribute_text(type == MD_SPAN_A ? static_cast<const MD_SPAN_A_DETAIL*>(detail)->href
                                                                : static_cast<const MD_SPAN_IMG_DETAIL*>(detail)->src);
    if (!line_.text().ends_with(target)) line_.add(" (" + target + ')', kMuted);
  }

  void add_text(MD_TEXTTYPE type, std::string_view text) {
    if (code_) {
      restore_tabs_before(text);
      *code_ += text;
    } else if (type == MD_TEXT_BR || type == MD_TEXT_SOFTBR) {
      flush_paragraph();
    } else {
      line_.add(type == MD_TEXT_ENTITY ? decode_entity(text) : text, styles_.back());
    }
  }

  Lines take_rows() { return std::move(rows_); }

 private:
  /// What a list item or a quote puts before its rows.
  struct Margin {
    Line first;
    Line rest;
    bool is_used = false;
  };

  static Alignment alignment_of(MD_ALIGN align) {
    return align == MD_ALIGN_RIGHT ? Alignment::Right : align == MD_ALIGN_CENTER ? Alignment::Center : Alignment::Left;
  }

  int room() const { return width_ - (margins_.empty() ? 0 : margins_.back().rest.width()); }

  void enter_item(const MD_BLOCK_LI_DETAIL& item) {
    std::optional<unsigned>& number = numbers_.back();
    Line marker(number ? fmt::format("{}. ", (*number)++) : numbers_.size() % 2 == 1 ? "• " : "◦ ", kAccent);
    if (item.is_task != 0) marker.add(item.task_mark == ' ' ? "[ ] " : "[x] ", kMuted);
    indent(marker, Line().pad_to(marker.width()));
  }

  /// Each margin includes those around it. Nesting stops adding to them before the text has no room left.
  void indent(const Line& first, const Line& rest) {
    constexpr int kLeastRoom = 8;
    emit_gap();
    Margin margin = margins_.empty() ? Margin{} : margins_.back();
    if (margin.is_used) margin = {margin.rest, margin.rest};
    if (!margins_.empty()) margins_.back().is_used = true;
    if (room() - rest.width() >= kLeastRoom) {
      margin.first.add(first);
      margin.rest.add(rest);
    }
    margins_.push_back(std::move(margin));
  }

  void flush_paragraph() {
    if (!line_.empty()) emit(wrap(std::exchange(line_, {}), room()));
  }

  /// md4c reports a code line's indentation as spaces, and then the rest of the line as a part of the source.
  void restore_tabs_before(std::string_view text) {
    if (std::less()(text.data(), source_.data()) || !std::less()(text.data(), source_.data() + source_.size())) return;
    const std::size_t line_start = code_->rfind('\n') + 1;
    const std::size_t indent = code_->size() - line_start;
    if (code_->find_first_not_of(' ', line_start) != std::string::npos) return;

    const std::string_view before = source_.substr(0, text.data() - source_.data());
    const std::size_t spaces = std::min(before.size() - (before.find_last_not_of(' ') + 1), indent);
    const std::string written = std::string((indent - spaces + kTabWidth - 1) / kTabWidth, '\t').append(spaces, ' ');
    if (before.ends_with(written)) code_->replace(line_start, indent, written);
  }

  void flush_code(std::string_view language) {
    Highlighter highlighter(language);
    if (code_->ends_with('\n')) code_->pop_back();
    emit({fence_row(language, room())});
    for (const std::string_view line : split(*code_, '\n')) rows_.push_back(highlighter.next_line(line));
    emit({fence_row("", room())});
    code_.reset();
  }

  void emit_gap() {
    if (!std::exchange(wants_gap_, false) || rows_.empty()) return;
    rows_.push_back(margins_.empty() || trim(margins_.back().rest.text()).empty() ? Line() : margins_.back().rest);
  }

  void emit(Lines lines) {
    emit_gap();
    if (margins_.empty()) return append(rows_, std::move(lines));
    Margin& margin = margins_.back();
    append(rows_,
           hang(std::move(lines), std::exchange(margin.is_used, true) ? margin.rest : margin.first, margin.rest));
  }

  std::string_view source_;
  int width_;
  std::vector<Style> styles_;
  std::vector<Margin> margins_;
  std::vector<std::optional<unsigned>> numbers_;  ///< For each open list, its next item's, if it has numbers.
  Line line_;
  std::optional<std::string> code_;
  Table table_;
  bool wants_gap_ = false;
  Lines rows_;
};

BlockRenderer& renderer_at(void* address) { return *static_cast<BlockRenderer*>(address); }

}  // namespace

Lines render_blocks(std::string_view markdown, const Style& base, int width) {
  MD_PARSER parser{};
  parser.flags = MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH | MD_FLAG_TASKLISTS | MD_FLAG_NOHTML;
  parser.enter_block = [](MD_BLOCKTYPE type, void* detail, void* self) {
    renderer_at(self).enter_block(type, detail);
    return 0;
  };
  parser.leave_block = [](MD_BLOCKTYPE type, void* detail, void* self) {
    renderer_at(self).leave_block(type, detail);
    return 0;
  };
  parser.enter_span = [](MD_SPANTYPE type, void*, void* self) {
    renderer_at(self).enter_span(type);
    return 0;
  };
  parser.leave_span = [](MD_SPANTYPE type, void* detail, void* self) {
    renderer_at(self).leave_span(type, detail);
    return 0;
  };
  parser.text = [](MD_TEXTTYPE type, const MD_CHAR* text, MD_SIZE size, void* self) {
    renderer_at(self).add_text(type, {text, size});
    return 0;
  };

  if (trim(markdown).empty()) return {};
  BlockRenderer renderer(markdown, base, width);
  const bool parsed = md_parse(markdown.data(), static_cast<MD_SIZE>(markdown.size()), &parser, &renderer) == 0;
  Lines rows = renderer.take_rows();
  // Link definitions give no rows, and their links may be in blocks that were rendered apart from them.
  return parsed && !rows.empty() ? rows : wrap_text(trim(markdown), base, width);
}

Line fence_row(std::string_view language, int width) {
  return clip(Line("```", kBorder).add(language, kBorder), width);
}

}  // namespace piso::terminal
