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

  /// After a run of the agent has settled.
  void start_if_triggered(const Agent& agent, const Status& status);
  /// When a session in the terminal has ended.
  void start_after_session(const Agent& agent);
  /// When one begins, for those that ended and were not reflected on.
  void catch_up(const Agent& agent);
  void start_by_hand(const Agent& agent, const std::string& instruction);
  void start_sync(const Agent& agent);

  /// Tells the user, once in the agent's life, that the end of a session will start a run.
  void announce_after_session(const Agent& agent, const Status& status);
  /// `callback` hears that a run has ended, and takes over telling what was merged or held.
  void on_result(std::function<void()> callback) { on_result_ = std::move(callback); }
  /// For print mode, whose user has no other way to know when memory is up to date.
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
  void hear(const Json& progress, Occasion occasion);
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
