#pragma once

#include <optional>
#include <string>

#include "core/events.hpp"
#include "core/ui.hpp"
#include "frontends/terminal/text/line.hpp"
#include "frontends/terminal/tty/device.hpp"

namespace piso::terminal {

/// What the spinner says.
class Activity {
 public:
  void on_event(const Event& event, Instant now);
  /// Something that the user asked for and that takes a while, such as a reload. Empty when it is over.
  void set_task(std::string label, Instant now);
  void set_indicator(WorkingIndicator indicator) { indicator_ = std::move(indicator); }

  bool is_busy() const { return is_running_ || is_compacting_ || !task_.empty(); }
  Line label(Instant now) const;
  /// The same, without the key that stops the work.
  Line state(Instant now) const;

 private:
  void start_clock(Instant now);

  WorkingIndicator indicator_;  ///< A plugin's changes to what a run shows.
  bool is_running_ = false;
  bool is_compacting_ = false;
  std::string step_;
  std::string task_;
  Instant since_;
  std::optional<Instant> retry_at_;
  std::string attempt_;
};

}  // namespace piso::terminal
