#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "base/serial_queue.hpp"
#include "core/marked_text.hpp"
#include "frontends/terminal/terminal_ui.hpp"

namespace piso::terminal {

/// What the user asks for, done in the order of asking and away from the thread that draws. So a prompt that is typed
/// during a reload waits for it, and an errand may block, on a dialog for instance. Thread-safe.
class Errands {
 public:
  struct Errand {
    std::string label;                                ///< For the spinner.
    std::function<void(const std::stop_token&)> run;  ///< What it throws is shown.
    MarkedText typed{};                               ///< The text that it came from, if any.
  };

  explicit Errands(TerminalUi& ui) : ui_(ui) {}

  void add(Errand errand);
  /// Drops the typed errands that have not begun, and returns their texts.
  std::vector<MarkedText> withdraw();
  void stop_current();

 private:
  void run_next();
  void show_waiting();

  TerminalUi& ui_;
  std::mutex mutex_;
  std::deque<Errand> waiting_;
  bool is_at_work_ = false;
  std::stop_source current_;
  SerialQueue queue_;
};

}  // namespace piso::terminal
