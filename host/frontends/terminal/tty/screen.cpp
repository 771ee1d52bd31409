#include "frontends/terminal/tty/screen.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "frontends/terminal/text/layout.hpp"

namespace piso::terminal {
namespace {

constexpr std::string_view kBeginFrame = "\x1b[?2026h\x1b[?25l";  // Hold the picture, hide the cursor.
constexpr std::string_view kEndFrame = "\x1b[?2026l";
constexpr std::string_view kShowCursor = "\x1b[?25h";
constexpr std::string_view kEraseRow = "\r\x1b[2K";
// From the second column: tmux takes an erasure from the top left corner as a wish to move the screen into scrollback.
constexpr std::string_view kEraseBelow = "\r\x1b[C\x1b[J";

std::string cursor_up(int rows) { return rows > 0 ? fmt::format("\x1b[{}A", rows) : ""; }

void fit(View& view, Size size) {
  const int excess = std::max(view.height() - size.rows, 0);
  keep_last(view.lines, size.rows);
  if (view.lines.empty()) view.lines.emplace_back();
  for (Line& line : view.lines) line = clip(line, size.columns);
  if (view.caret) view.caret = Caret{view.caret->row - excess, std::min(view.caret->column, size.columns - 1)};
  if (view.caret && view.caret->row < 0) view.caret.reset();
}

}  // namespace

void Screen::set_palette(Palette palette) {
  is_stale_ = is_stale_ || palette != palette_;
  palette_ = palette;
}

std::string Screen::draw(Frame frame, Size size) {
  View& live = frame.live;
  fit(live, size);
  // The terminal wraps a line that is too wide, onto rows that must be empty by then. It alone knows a tab's width.
  const auto may_wrap = [&](const Line& line) { return line.width() > size.columns || contains(line.text(), "\t"); };
  const bool starts_over = is_stale_ || size != size_ || std::ranges::any_of(frame.settled, may_wrap);
  if (!starts_over && frame.settled.empty() && live.lines == shown_.lines && live.caret == shown_.caret) return {};

  std::string out(kBeginFrame);
  out += starts_over ? erase(size) : cursor_up(shown_.caret.value_or(Caret{}).row);
  for (const Line& line : frame.settled) out.append(kEraseRow).append(paint(line, palette_)).append("\r\n");
  draw_live(out, live.lines, !frame.settled.empty());

  const Caret caret = live.caret.value_or(Caret{});
  out += cursor_up(live.height() - 1 - caret.row) + fmt::format("\x1b[{}G", caret.column + 1);
  out.append(live.caret ? kShowCursor : "").append(kEndFrame);
  shown_ = std::move(live);
  size_ = size;
  is_stale_ = false;
  return out;
}

void Screen::draw_live(std::string& out, const Lines& lines, bool all) const {
  // A terminal may find an emoji wider than we do. With wrapping off, that cannot add a row.
  out += "\x1b[?7l";
  for (std::size_t row = 0; row < lines.size(); ++row) {
    if (row > 0) out += "\r\n";
    const bool clears_rest = row + 1 == lines.size() && (all || lines.size() < shown_.lines.size());
    if (clears_rest) out += kEraseBelow;
    if (all || clears_rest || row >= shown_.lines.size() || lines[row] != shown_.lines[row]) {
      out.append(kEraseRow).append(replace_all(paint(lines[row], palette_), "\t", std::string(kTabWidth, ' ')));
    }
  }
  out += "\x1b[?7h";
}

std::string Screen::erase(Size size) {
  if (shown_.lines.empty()) return {};
  std::string out = cursor_up(rows_above_cursor(size.columns)).append(kEraseBelow).append(kEraseRow);
  shown_ = {};
  return out;
}

int Screen::rows_above_cursor(int columns) const {
  const Caret caret = shown_.caret.value_or(Caret{});
  if (!rewraps_ || columns >= size_.columns) return caret.row;
  const auto rows_of = [&](const Line& line) { return static_cast<int>(wrap(line, columns, Breaks::Anywhere).size()); };
  int rows = 0;
  for (int row = 0; row < caret.row; ++row) rows += rows_of(shown_.lines[row]);
  const Line& own = shown_.lines[caret.row];
  const std::size_t before = bytes_that_fit(own.text(), caret.column);
  return rows + rows_of(own.slice(0, before + first_cluster(std::string_view(own.text()).substr(before)).bytes)) - 1;
}

}  // namespace piso::terminal
