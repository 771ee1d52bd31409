#include "frontends/terminal/text/line.hpp"

#include <algorithm>
#include <iterator>

#include "base/text.hpp"
#include "frontends/terminal/text/cells.hpp"

namespace piso::terminal {

Line& Line::add(std::string_view text, const Style& style) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) {
    add_clean(text, style);
  } else {
    add_clean(replace_all(replace_all(strip_controls(text), "\t", std::string(kTabWidth, ' ')), "\n", " "), style);
  }
  return *this;
}

Line& Line::add_code(std::string_view code, const Style& style) {
  for (std::size_t tab = code.find('\t'); tab != std::string_view::npos; tab = code.find('\t')) {
    add(code.substr(0, tab), style);
    add_clean("\t", style);
    code.remove_prefix(tab + 1);
  }
  return add(code, style);
}

Line& Line::add(const Line& other) {
  std::size_t start = 0;
  for (const Run& run : other.runs_) {
    add_clean(std::string_view(other.text_).substr(start, run.end - start), run.style);
    start = run.end;
  }
  return *this;
}

Line& Line::pad_to(int width) { return add(std::string(std::max(width - this->width(), 0), ' ')); }

int Line::width() const { return display_width(text_); }

Line Line::slice(std::size_t from, std::size_t to) const {
  Line part;
  for (auto run = std::ranges::upper_bound(runs_, from, {}, &Run::end); from < to; ++run) {
    const std::size_t end = std::min(run->end, to);
    part.add_clean(std::string_view(text_).substr(from, end - from), run->style);
    from = end;
  }
  return part;
}

void Line::add_clean(std::string_view text, const Style& style) {
  if (text.empty()) return;
  text_ += text;
  if (runs_.empty() || runs_.back().style != style) runs_.push_back({0, style});
  runs_.back().end = text_.size();
}

void View::add(Lines more) { append(lines, std::move(more)); }

void View::add(View below) {
  if (below.caret) caret = Caret{height() + below.caret->row, below.caret->column};
  add(std::move(below.lines));
}

void append(Lines& lines, Lines more) {
  lines.insert(lines.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

}  // namespace piso::terminal
