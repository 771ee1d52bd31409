#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "core/ui.hpp"
#include "frontends/terminal/editor/text_buffer.hpp"
#include "frontends/terminal/text/line.hpp"

namespace piso::terminal {

/// A multi-line field with Emacs keys.
class Editor {
 public:
  TextBuffer& buffer() { return buffer_; }
  const TextBuffer& buffer() const { return buffer_; }
  bool empty() const { return buffer_.shown().empty(); }

  /// False if the key means nothing here, as Up does in the first row.
  bool handle_key(const KeyPress& key);
  /// At most `max_rows`, around the caret.
  View view(int width, int max_rows);

 private:
  struct Yank {
    std::size_t start;
    std::string text_after;
  };

  bool yank(const std::string& key);
  void jump_to(std::string_view character, int direction);
  bool move(const std::string& key);
  bool cut(const std::string& key);
  bool move_by_row(int step);
  void kill_to(std::size_t place);
  /// Where each row on the screen starts.
  std::vector<std::size_t> row_starts() const;

  TextBuffer buffer_;
  std::deque<MarkedText> killed_;  ///< The latest first.
  std::optional<Yank> last_yank_;  ///< Set if the last key was a yank, which Alt+Y then replaces with an older cut.
  int jump_direction_ = 0;         ///< Not 0 while the character to jump to is awaited.
  bool is_killing_ = false;        ///< Cuts in a row are yanked back as one.
  int width_ = 80;
  int first_row_ = 0;
};

}  // namespace piso::terminal
