#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "base/fd.hpp"
#include "frontends/terminal/tty/key_decoder.hpp"
#include "frontends/terminal/tty/raw_mode.hpp"
#include "frontends/terminal/tty/screen.hpp"

namespace piso::terminal {

using Instant = SteadyClock::time_point;

bool is_over_ssh();

/// The user's terminal: keys come in and frames go out. It is left tidy when this is destroyed.
class TtyDevice {
 public:
  TtyDevice();
  ~TtyDevice();

  Size size() const;
  /// `light` and `dark` choose a palette; with any other theme the terminal is asked for its background.
  void set_theme(std::string_view theme);

  /// Sleeps until there is input, the window changes, `other_fd` is readable or the deadline has come.
  std::vector<KeyPress> wait(int other_fd = -1, std::optional<Instant> deadline = {});
  /// Whether the terminal has gone away.
  bool is_closed() const { return is_closed_; }

  void draw(Frame frame, Size size);
  /// Shows `view` in the place of the whole screen, which the next draw() brings back as it was.
  void cover(View view, Size size);
  void set_title(std::string_view title);
  /// Asks the terminal for a notification on the desktop.
  void alert(std::string_view title, std::string_view message);
  /// Asks the terminal to put `text` on the clipboard, which also works over ssh.
  void copy(std::string_view text);

  /// Gives the terminal back for as long as `action` runs.
  void lend(const std::function<void()>& action);
  /// Stops the process, as Ctrl+Z does, until the shell continues it.
  void suspend();

 private:
  std::vector<KeyPress> read_keys();
  void choose_palette();
  /// Takes the live rows or the cover off the screen.
  void clear();
  void send(std::string_view bytes);

  Wakeup signals_;
  std::optional<RawMode> raw_mode_;
  Screen screen_;
  KeyDecoder decoder_;
  Instant last_input_;
  std::optional<Size> covered_size_;  ///< Set while the screen is covered.
  std::string theme_;
  std::string background_;
  bool has_asked_for_background_ = false;
  bool has_set_title_ = false;
  bool is_closed_ = false;
};

}  // namespace piso::terminal
