#pragma once

#include <csignal>
#include <utility>
#include <vector>

#include "base/fd.hpp"

namespace piso::terminal {

/// While it lives, the terminal reports each key and echoes nothing. Its settings come back when it is destroyed, and
/// also on exit() and on a crash. There can be one at a time.
class RawMode {
 public:
  /// `wakeup` is signalled when the window is resized or take_suspend_request() has news.
  explicit RawMode(const Wakeup& wakeup);
  RawMode(const RawMode&) = delete;
  RawMode& operator=(const RawMode&) = delete;
  ~RawMode();

  /// Whether SIGTSTP has come. It is put off so that the terminal can be given back first.
  static bool take_suspend_request();
  /// The alternate screen hides the usual one and has no scrollback. It is left when the raw mode ends.
  static void use_alternate_screen(bool is_wanted);

 private:
  void handle(int signal, void (*handler)(int), int flags);

  std::vector<std::pair<int, struct sigaction>> previous_handlers_;
};

}  // namespace piso::terminal
