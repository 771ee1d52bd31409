#pragma once

#include <deque>
#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/mutex.hpp"
#include "base/serial_queue.hpp"
#include "core/marked_text.hpp"
#include "frontends/terminal/terminal_ui.hpp"

namespace piso::terminal {

/// What the user asks for, done in the order of asking and away from the thread that draws. So a prompt that is typed
/// during a reload waits for it, and a task may block, on a dialog for instance. Thread-safe.
class TaskQueue {
 public:
  struct Task {
    std::string label;                                ///< For the spinner.
    std::function<void(const std::stop_token&)> run;  ///< What it throws is shown.
    MarkedText typed{};                               ///< The text that it came from, if any.
  };

  explicit TaskQueue(TerminalUi& ui) : ui_(ui) {}

  void add(Task task);
  /// Drops the typed tasks that have not begun, and returns their texts.
  std::vector<MarkedText> withdraw();
  void stop_current();

 private:
  void run_next();
  void show_waiting() PISO_REQUIRES(mutex_);

  TerminalUi& ui_;
  Mutex mutex_;
  std::deque<Task> waiting_ PISO_GUARDED_BY(mutex_);
  bool is_at_work_ PISO_GUARDED_BY(mutex_) = false;
  std::stop_source current_ PISO_GUARDED_BY(mutex_);
  SerialQueue queue_;
};

}  // namespace piso::terminal
