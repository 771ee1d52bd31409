#include "frontends/terminal/transcript/transcript.hpp"

#include <utility>

namespace piso::terminal {
namespace {

constexpr std::size_t kMaxFoldedKept = 10;

void add_rows(Lines& lines, Lines rows, bool& has_begun) {
  if (!rows.empty() && !std::exchange(has_begun, true)) lines.emplace_back();
  append(lines, std::move(rows));
}

}  // namespace

bool Transcript::toggle_expanded() {
  is_expanded_ = !is_expanded_;
  open_.insert(open_.end(), folded_.begin(), folded_.end());
  folded_.clear();
  return is_expanded_;
}

Frame Transcript::take_frame(int width) {
  const Look look{width, is_expanded_};
  Frame frame;
  while (!open_.empty()) {
    const ItemPtr first = open_.front();
    add_rows(frame.settled, first->take_settled(look), has_first_begun_);
    if (!first->is_finished()) break;
    add_rows(frame.settled, first->rows(look), has_first_begun_);
    if (!is_expanded_ && first->is_folded(look)) folded_.push_back(first);
    if (folded_.size() > kMaxFoldedKept) folded_.pop_front();
    open_.pop_front();
    has_first_begun_ = false;
  }
  for (const ItemPtr& item : open_) {
    bool has_begun = item == open_.front() && has_first_begun_;
    add_rows(frame.live.lines, item->rows(look), has_begun);
  }
  return frame;
}

}  // namespace piso::terminal
