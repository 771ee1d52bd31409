// The Tracker counts what happens in a session, and Triggers calls the Launcher at the moments when a run may be due.
// The Launcher decides from the agent's status alone, and never reads a conversation.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "agent/status.hpp"
#include "reflection/run_request.hpp"
#include "support/text.hpp"

namespace sleeptime {

/// Starts reflections, each as a process of its own, and tells the user what comes of them.
class Launcher {
 public:
  Launcher(Host host, const Settings& shared) : host_(host), shared_(shared) {}

  /// Starts a run if the trigger is due. Call it after a run of the agent has settled.
  void start_if_triggered(const Agent& agent, const Status& status);
  /// Starts a run for the terminal's sessions that have ended. During a pause after failures, it sets a timer instead.
  void start_after_session(const Agent& agent);
  /// The same for the start of a session, unless this one has a run under way. It also shows a notice that a run has
  /// left.
  void start_for_earlier_sessions(const Agent& agent);
  void start_by_hand(const Agent& agent, const std::string& instruction);
  void start_sync(const Agent& agent);

  /// Tells the user, once in the agent's life, that the end of a session will start a run.
  void announce_after_session(const Agent& agent, const Status& status);
  /// `callback` is called when a run has ended. It must show what was merged or held, which the launcher does not.
  void on_result(std::function<void()> callback) { on_result_ = std::move(callback); }
  /// Waits for the latest run, since the user of print mode has no other way to know when memory is up to date.
  void wait();

 private:
  /// What an automatic run would use.
  struct Plan {
    Settings settings;
    std::string model;
    std::string provider;  ///< Whose conversations it would read. Empty stands for all.
  };

  /// No value if there is no model, or the config is broken.
  std::optional<Plan> plan_for(const Agent& agent);
  void start(const Agent& agent, Occasion occasion, const std::string& flag);
  void show_progress(const Json& progress, Occasion occasion);
  void pass_on_notice(const Agent& agent, const Status& status);
  void tell_lasting_trouble(const Status& status);
  void warn_once(const std::string& topic, const std::string& text);

  Host host_;
  const Settings& shared_;
  std::function<void()> on_result_;
  std::int64_t last_job_ = 0;
  int running_jobs_ = 0;
  std::set<std::string> told_;
};

}  // namespace sleeptime
