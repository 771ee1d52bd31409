#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "agent/status.hpp"
#include "support/text.hpp"

namespace sleeptime {

/// Starts reflections, each as a process of its own, and tells the user what comes of them.
class Launcher {
 public:
  explicit Launcher(Host host) : host_(host) {}

  /// After a run has settled.
  void start_if_due(const Agent& agent, const Settings& shared, const Status& status);
  void start_by_hand(const Agent& agent, const std::string& instruction);
  void start_sync(const Agent& agent);
  /// For print mode, whose user has no other way to know when memory is up to date.
  void wait();

 private:
  void start(const Agent& agent, const Strings& arguments, bool is_automatic);
  void hear(const Json& progress, bool is_automatic);
  void tell_lasting_trouble(const Status& status);
  void warn_once(const std::string& topic, const std::string& text);

  Host host_;
  std::optional<std::int64_t> job_;
  std::set<std::string> told_;
};

}  // namespace sleeptime
