#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>

namespace piso::plugins {

/// What goes on for a plugin between its handlers, each on a thread: its timers, or its background jobs. Thread-safe.
class Tasks {
 public:
  using Id = std::int64_t;
  /// Must not throw. A result is kept for wait().
  using Work = std::function<std::optional<int>(const std::stop_token&)>;

  Id start(Work work);
  /// Does not wait. False if there is no such task, or no longer.
  bool stop(Id id);
  /// No value if `stop` cut the wait short. Throws for an unknown id.
  std::optional<int> wait(Id id, const std::stop_token& stop);
  bool is_empty();

  /// Stops them all, and refuses more.
  void close();
  /// After close().
  void join();

 private:
  struct Task {
    std::jthread thread;
    bool done = false;
  };

  std::mutex mutex_;
  std::condition_variable_any finished_;
  std::map<Id, int> results_;
  Id last_id_ = 0;
  bool closed_ = false;
  std::map<Id, Task> tasks_;
};

}  // namespace piso::plugins
