// Drawing inline. A settled line is printed once and then belongs to the terminal's scrollback; only the live rows
// under it, never more than the screen holds, are drawn again. So the cost of a frame is independent of the session's
// length, and the terminal's own scrolling, search and selection work.
#pragma once

#include <string>

#include "frontends/terminal/text/line.hpp"
#include "frontends/terminal/tty/palette.hpp"

namespace piso::terminal {

struct Size {
  int columns = 80;
  int rows = 24;

  bool operator==(const Size&) const = default;
};

struct Frame {
  /// The terminal wraps a settled line that is too wide, so that it is still copied as one line.
  Lines settled;
  View live;
};

/// Makes the bytes for a terminal, and remembers what they leave on it.
class Screen {
 public:
  /// `rewraps`: whether the terminal wraps its rows anew when it gets narrower.
  explicit Screen(bool rewraps = true) : rewraps_(rewraps) {}

  void set_palette(Palette palette);

  /// Returns the bytes to send, which are none if nothing has changed.
  std::string draw(Frame frame, Size size);
  /// Removes the live rows and leaves the cursor where they began.
  std::string erase(Size size);

 private:
  int rows_above_cursor(int columns) const;
  void draw_live(std::string& out, const Lines& lines, bool all) const;

  bool rewraps_;
  Palette palette_ = Palette::System;
  bool is_stale_ = false;
  Size size_;
  View shown_;
};

}  // namespace piso::terminal
