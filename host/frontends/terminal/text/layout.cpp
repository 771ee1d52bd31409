#include "frontends/terminal/text/layout.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.hpp"

namespace piso::terminal {
namespace {

Style style_of_color(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, Ink>, 8> kPurposes{{{"accent", Ink::Accent},
                                                                       {"muted", Ink::Muted},
                                                                       {"dim", Ink::Muted},
                                                                       {"gray", Ink::Muted},
                                                                       {"border", Ink::Border},
                                                                       {"success", Ink::Success},
                                                                       {"warning", Ink::Warning},
                                                                       {"error", Ink::Error}}};
  constexpr std::array<std::string_view, 8> kBasics{"black", "red",     "green", "yellow",
                                                    "blue",  "magenta", "cyan",  "white"};
  for (const auto& [purpose, ink] : kPurposes) {
    if (purpose == name) return {ink};
  }
  if (const auto* basic = std::ranges::find(kBasics, name); basic != kBasics.end()) {
    return {.ink = Ink::Basic, .color = static_cast<std::uint32_t>(basic - kBasics.begin())};
  }
  Style rgb{Ink::Rgb};
  const bool is_hex = name.size() == 7 && name[0] == '#' &&
                      std::from_chars(name.data() + 1, name.data() + 7, rgb.color, 16).ptr == name.data() + 7;
  return is_hex ? rgb : Style{};
}

Style style_of_span(const Span& span) {
  Style style = style_of_color(span.color);
  style.bold = span.bold;
  style.italic = span.italic;
  style.underline = span.underline;
  style.inverse = span.inverse;
  style.dim = span.dim;
  style.struck = span.strikethrough;
  const Style behind = style_of_color(span.background);
  style.background = behind.ink;
  style.background_color = behind.color;
  return style;
}

/// The bytes of a plugin's line that its later rows should stay clear of: its indentation with the sign of a list, or
/// else a label that two spaces set off.
std::size_t margin_of(std::string_view text) {
  const std::size_t word = std::min(text.find_first_not_of(" +-*"), text.size());
  if (word > 0 && text[word - 1] == ' ') return word;
  const std::size_t value = text.find_first_not_of(' ', text.find("  "));
  return value == std::string_view::npos ? 0 : value;
}

}  // namespace

Lines wrap(const Line& line, int width, Breaks breaks) {
  const std::string_view text = line.text();
  Lines rows;
  std::size_t start = 0;
  do {
    const std::size_t next = start + row_bytes(text.substr(start), width, breaks);
    std::size_t end = next;
    const bool may_overhang = breaks == Breaks::BetweenWords && end > start && text[end - 1] == ' ';
    if (may_overhang && (next < text.size() || display_width(text.substr(start)) > width)) --end;
    rows.push_back(line.slice(start, end));
    start = next;
  } while (start < text.size());
  return rows;
}

Lines wrap_behind(const Line& line, std::size_t margin_bytes, int width, Breaks breaks) {
  const Line margin = line.slice(0, margin_bytes);
  if (margin.empty() || margin.width() > width / 3 || line.width() <= width) return wrap(line, width, breaks);
  const Line rest = line.slice(margin_bytes, line.text().size());
  return hang(wrap(rest, width - margin.width(), breaks), margin, Line().pad_to(margin.width()));
}

Lines wrap_at_edge(const Lines& lines, int width) {
  Lines rows;
  for (const Line& line : lines) append(rows, wrap(line, width, Breaks::Anywhere));
  return rows;
}

Lines wrap_text(std::string_view text, const Style& style, int width) {
  Lines rows;
  for (const std::string_view line : split(text, '\n')) append(rows, wrap(Line(line, style), width));
  return rows;
}

Line clip(const Line& line, int width) {
  if (bytes_that_fit(line.text(), width) == line.text().size()) return line;
  return width < 1 ? Line() : line.slice(0, bytes_that_fit(line.text(), width - 1)).add("…", kMuted);
}

Line clip_start(const Line& line, int width) {
  const int excess = line.width() - width;
  if (excess <= 0 || width < 1) return clip(line, width);
  const std::string_view text = line.text();
  std::size_t start = bytes_that_fit(text, excess);
  start += first_cluster(text.substr(start)).bytes;
  return Line("…", kMuted).add(line.slice(start, text.size()));
}

Line spread(const Line& left, const Line& right, int width) {
  constexpr int kGap = 2;
  constexpr int kLeastWorthShowing = 6;
  const int room = width - left.width() - kGap;
  if (right.empty() || room < std::min(right.width(), kLeastWorthShowing)) return clip(left, width);
  const Line end = clip(right, room);
  return Line(left).pad_to(width - end.width()).add(end);
}

Line dotted(const std::vector<std::string>& parts, const Style& style, int width) {
  Line line;
  for (const std::string& part : parts) {
    if (part.empty()) continue;
    if (!line.empty() && line.width() + 3 + display_width(part) > width) break;
    line.add(line.empty() ? "" : " · ", style).add(part, style);
  }
  return clip(line, width);
}

Line rule(int width, const Line& label, const Style& style) {
  Line line;
  if (!label.empty()) line.add("─ ", style).add(clip(label, width - 4)).add(" ");
  return line.add(repeat("─", width - line.width()), style);
}

std::string repeat(std::string_view text, int count) {
  std::string repeated;
  for (; count > 0; --count) repeated += text;
  return repeated;
}

Lines hang(Lines lines, const Line& first, const Line& rest) {
  for (Line& line : lines) {
    const Line& margin = &line == &lines.front() ? first : rest;
    if (!line.empty() || !trim(margin.text()).empty()) line = Line(margin).add(line);
  }
  return lines;
}

Lines marked(const Line& marker, std::string_view text, const Style& style, int width) {
  return hang(wrap_text(text, style, width - marker.width()), marker, Line().pad_to(marker.width()));
}

Lines define(const Definitions& definitions, int width) {
  constexpr int kLeastForDescription = 22;
  int column = 0;
  for (const auto& [term, description] : definitions) column = std::max(column, display_width(term) + 2);
  column = std::min(column, width / 2);

  Lines rows;
  for (const auto& [term, description] : definitions) {
    Line head(term, kAccent);
    if (width - column >= kLeastForDescription && head.width() < column) {
      append(rows, marked(head.pad_to(column), description, {}, width));
    } else {
      append(rows, wrap(head, width));
      append(rows, marked(Line("  "), description, {}, width));
    }
  }
  return rows;
}

void keep_last(Lines& lines, int count) {
  if (std::ssize(lines) > count) lines.erase(lines.begin(), lines.end() - std::max(count, 0));
}

Line from_styled(const StyledLine& spans) {
  Line line;
  for (const Span& span : spans) line.add(span.text, style_of_span(span));
  return line;
}

Lines from_styled(const StyledLines& styled, int width) {
  Lines rows;
  for (const StyledLine& spans : styled) {
    const Line line = from_styled(spans);
    append(rows, wrap_behind(line, margin_of(line.text()), width));
  }
  return rows;
}

}  // namespace piso::terminal
