#include "frontends/terminal/editor/editor.hpp"

#include <algorithm>

#include "frontends/terminal/text/cells.hpp"
#include "frontends/terminal/tty/key_decoder.hpp"

namespace piso::terminal {
namespace {

int row_of(const std::vector<std::size_t>& starts, std::size_t place) {
  return static_cast<int>(std::ranges::upper_bound(starts, place) - starts.begin()) - 1;
}

/// Without its line break.
std::string_view row_text(std::string_view text, const std::vector<std::size_t>& starts, int row) {
  const std::size_t end = row + 1 < std::ssize(starts) ? starts[row + 1] : text.size();
  text = text.substr(starts[row], end - starts[row]);
  return text.ends_with('\n') ? text.substr(0, text.size() - 1) : text;
}

}  // namespace

bool Editor::handle_key(const KeyPress& key) {
  const int jump_direction = std::exchange(jump_direction_, 0);
  if (jump_direction != 0 && !key.text.empty() && key.name != kPasteKey) {
    jump_to(key.text, jump_direction);
    return true;
  }
  if (yank(key.name) || cut(key.name)) return true;
  is_killing_ = false;
  if (key.name == kPasteKey) {
    buffer_.paste(MarkedText(key.text, Origin::Paste));
  } else if (is_one_of(key.name, {"shift+enter", "ctrl+j", "ctrl+enter"})) {
    buffer_.replace_to(buffer_.caret(), MarkedText("\n"));
  } else if (is_one_of(key.name, {"backspace", "shift+backspace"})) {
    buffer_.replace_to(buffer_.previous_atom());
  } else if (is_one_of(key.name, {"delete", "shift+delete", "ctrl+d"})) {
    buffer_.replace_to(buffer_.next_atom());
  } else if (is_one_of(key.name, {"ctrl+]", "ctrl+alt+]"})) {
    if (jump_direction == 0) jump_direction_ = key.name == "ctrl+]" ? 1 : -1;
  } else if (is_one_of(key.name, {"ctrl+-", "ctrl+_", "ctrl+/"})) {
    buffer_.undo();
  } else if (!key.text.empty()) {
    buffer_.type(key.text);
  } else {
    return move(key.name);
  }
  return true;
}

bool Editor::move(const std::string& key) {
  const auto go = [&](std::size_t place) {
    buffer_.move_to(place);
    return true;
  };
  if (is_one_of(key, {"left", "ctrl+b"})) return go(buffer_.previous_atom());
  if (is_one_of(key, {"right", "ctrl+f"})) return go(buffer_.next_atom());
  if (is_one_of(key, {"alt+b", "alt+left", "ctrl+left"})) return go(buffer_.previous_word());
  if (is_one_of(key, {"alt+f", "alt+right", "ctrl+right"})) return go(buffer_.next_word());
  if (is_one_of(key, {"home", "ctrl+a"})) return go(buffer_.line_start());
  if (is_one_of(key, {"end", "ctrl+e"})) return go(buffer_.line_end());
  if (is_one_of(key, {"pageUp", "ctrl+pageUp", "ctrl+home"})) return go(0);
  if (is_one_of(key, {"pageDown", "ctrl+pageDown", "ctrl+end"})) return go(buffer_.shown().size());
  return is_one_of(key, {"up", "down"}) && move_by_row(key == "up" ? -1 : 1);
}

bool Editor::cut(const std::string& key) {
  const std::size_t caret = buffer_.caret();
  if (is_one_of(key, {"ctrl+w", "alt+backspace"})) {
    kill_to(buffer_.previous_word());
  } else if (is_one_of(key, {"alt+d", "alt+delete"})) {
    kill_to(buffer_.next_word());
  } else if (key == "ctrl+u") {
    kill_to(buffer_.line_start() < caret ? buffer_.line_start() : buffer_.previous_atom());
  } else if (key == "ctrl+k") {
    kill_to(buffer_.line_end() > caret ? buffer_.line_end() : buffer_.next_atom());
  } else {
    return false;
  }
  return true;
}

void Editor::kill_to(std::size_t place) {
  const bool backwards = place < buffer_.caret();
  const MarkedText text = buffer_.unfold(buffer_.replace_to(place));
  if (text.empty()) return;
  constexpr std::size_t kMaxKept = 30;
  if (!std::exchange(is_killing_, true)) killed_.emplace_front();
  if (killed_.size() > kMaxKept) killed_.pop_back();
  const std::size_t end = backwards ? 0 : killed_.front().size();
  killed_.front().replace(end, end, text);
}

bool Editor::yank(const std::string& key) {
  const std::optional<Yank> last = std::exchange(last_yank_, std::nullopt);
  if (key != "ctrl+y" && key != "alt+y") return false;
  is_killing_ = false;
  if (key == "alt+y") {
    // The text may have been replaced since, as by the history.
    if (!last || last->text_after != buffer_.shown()) return true;
    buffer_.replace_to(last->start);
    std::rotate(killed_.begin(), killed_.begin() + 1, killed_.end());
  }
  if (killed_.empty()) return true;
  const std::size_t start = buffer_.caret();
  buffer_.paste(killed_.front());
  last_yank_ = {start, buffer_.shown()};
  return true;
}

void Editor::jump_to(std::string_view character, int direction) {
  const std::string& text = buffer_.shown();
  if (direction < 0 && buffer_.caret() == 0) return;
  const std::size_t place =
      direction > 0 ? text.find(character, buffer_.next_atom()) : text.rfind(character, buffer_.caret() - 1);
  if (place != std::string::npos) buffer_.move_to(place);
}

bool Editor::move_by_row(int step) {
  const std::string_view text = buffer_.shown();
  const std::vector<std::size_t> starts = row_starts();
  const int row = row_of(starts, buffer_.caret());
  const int target = row + step;
  if (target < 0 || target >= std::ssize(starts)) return false;
  const int column = display_width(text.substr(starts[row], buffer_.caret() - starts[row]));
  const std::string_view line = row_text(text, starts, target);
  std::size_t place = starts[target] + bytes_that_fit(line, column);
  if (row_of(starts, place) != target) place -= last_cluster_bytes(line);  // The end of a wrapped row starts the next.
  buffer_.move_to(place);
  return true;
}

std::vector<std::size_t> Editor::row_starts() const {
  const std::string_view text = buffer_.shown();
  std::vector<std::size_t> starts;
  for (std::size_t place = 0; place <= text.size(); ++place) {
    const std::size_t line_end = std::min(text.find('\n', place), text.size());
    do {
      starts.push_back(place);
      // One cell stays free for the caret.
      place += row_bytes(text.substr(place, line_end - place), width_ - 1, Breaks::BetweenWords);
    } while (place < line_end);
  }
  return starts;
}

View Editor::view(int width, int max_rows) {
  width_ = std::max(width, 3);
  const std::string_view text = buffer_.shown();
  const std::vector<std::size_t> starts = row_starts();
  const int count = static_cast<int>(starts.size());
  const int shown = std::clamp(max_rows, 1, count);
  const int row = row_of(starts, buffer_.caret());
  first_row_ = std::clamp(first_row_, std::max(row - shown + 1, 0), std::min(row, count - shown));

  View view{.caret = Caret{row - first_row_, display_width(text.substr(starts[row], buffer_.caret() - starts[row]))}};
  for (int index = first_row_; index < first_row_ + shown; ++index) view.add(Line(row_text(text, starts, index)));
  return view;
}

}  // namespace piso::terminal
