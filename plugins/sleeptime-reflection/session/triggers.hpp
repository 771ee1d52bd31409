#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "session/launcher.hpp"
#include "session/tracker.hpp"

namespace sleeptime {

/// Follows a session's events, and starts a reflection when one is due. Its own handlers of `session_start` must run
/// before `open_session` is called, which they do if it is made first.
class Triggers {
 public:
  Triggers(Host host, const Settings& settings);
  Triggers(const Triggers&) = delete;
  Triggers& operator=(const Triggers&) = delete;

  /// Begins to follow a saved session, and returns the key of its conversation.
  std::string open_session(const Agent& agent, const piso::sdk::SessionInfo& session, const std::string& project);
  void close_session();

  /// `callback` is called when a run that this session started has ended. It is to show what was merged or held.
  void on_result(std::function<void()> callback) { launcher_.on_result(std::move(callback)); }
  Launcher& launcher() { return launcher_; }

 private:
  /// A session that is not saved reads memory and writes none.
  template <typename Kind, typename Handler>
  void when_saved(Handler handler) {
    host_.on<Kind>([this, handler](Kind& event) {
      if (tracker_) handler(event);
    });
  }

  void settle();
  void end_session(const std::string& reason);
  std::string provider() const;

  Host host_;
  Launcher launcher_;
  std::optional<Agent> agent_;
  std::optional<Tracker> tracker_;
  bool is_in_terminal_ = false;
  bool is_reload_ = false;
};

}  // namespace sleeptime
