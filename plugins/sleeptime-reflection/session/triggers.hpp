#pragma once

#include <optional>
#include <string>

#include "session/launcher.hpp"
#include "session/tracker.hpp"

namespace sleeptime {

/// Follows a session's events, and starts a reflection when one is due.
class Triggers {
 public:
  Triggers(Host host, const Settings& settings);
  Triggers(const Triggers&) = delete;
  Triggers& operator=(const Triggers&) = delete;

  /// Begins to follow a saved session, and returns the key of its conversation.
  std::string open_session(const Agent& agent, const piso::sdk::SessionInfo& session, const std::string& project);
  void close_session();

  Launcher& launcher() { return launcher_; }

 private:
  /// A session that is not saved reads memory and writes none.
  template <typename Kind, typename Handler>
  void when_saved(Handler handler) {
    host_.on<Kind>([this, handler](Kind& event) {
      if (tracker_) handler(event);
    });
  }

  Host host_;
  const Settings& settings_;
  Launcher launcher_;
  std::optional<Agent> agent_;
  std::optional<Tracker> tracker_;
};

}  // namespace sleeptime
