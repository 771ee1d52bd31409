#pragma once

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
  bool move(const std::string& key);
  bool cut(const std::string& key);
  bool move_by_row(int step);
  void kill_to(std::size_t place);
  /// Where each row on the screen starts.
  std::vector<std::size_t> row_starts() const;

  TextBuffer buffer_;
  MarkedText killed_;
  bool is_killing_ = false;  ///< Cuts in a row are yanked back as one.
  int width_ = 80;
  int first_row_ = 0;
};

}  // namespace piso::terminal
