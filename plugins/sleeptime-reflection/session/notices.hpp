#pragma once

#include <optional>

#include "agent/agent.hpp"

namespace sleeptime {

/// Shows the user of a session what memory has learned, whichever process did the learning.
class Notices {
 public:
  explicit Notices(Host host) : host_(host) {}

  void open_session(const Agent& agent);
  void close_session() { agent_.reset(); }
  /// Shows what is new, and keeps looking while a reflection runs.
  void show_news();

 private:
  Host host_;
  std::optional<Agent> agent_;
  bool is_waiting_ = false;
};

}  // namespace sleeptime
