#include "frontends/terminal/transcript/transcript.hpp"

#include <utility>

#include "frontends/terminal/text/layout.hpp"

namespace piso::terminal {
namespace {

void add_rows(Lines& lines, Lines rows, bool& has_begun) {
  if (!rows.empty() && !std::exchange(has_begun, true)) lines.emplace_back();
  append(lines, std::move(rows));
}

}  // namespace

Frame Transcript::take_frame(int width) {
  const Look look{width};
  Frame frame;
  while (!open_.empty()) {
    const ItemPtr first = open_.front();
    add_rows(frame.settled, first->take_settled(look), has_first_begun_);
    if (!first->is_finished()) break;
    add_rows(frame.settled, first->rows(look), has_first_begun_);
    open_.pop_front();
    has_first_begun_ = false;
  }
  for (const ItemPtr& item : open_) {
    bool has_begun = item == open_.front() && has_first_begun_;
    add_rows(frame.live.lines, wrap_at_edge(item->rows(look), width), has_begun);
  }
  return frame;
}

}  // namespace piso::terminal
