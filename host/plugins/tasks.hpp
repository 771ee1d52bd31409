#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <thread>

#include "base/mutex.hpp"

namespace piso::plugins {

/// What goes on for a plugin between its handlers, each on a thread: its timers, or its background jobs. Thread-safe.
class Tasks {
 public:
  using Id = std::int64_t;
  /// Must not throw. A result is kept for wait().
  using Work = std::function<std::optional<int>(const std::stop_token&)>;

  Id start(Work work);
  /// Requests the stop and does not wait. Returns false if the task is unknown, has ended or was stopped before.
  bool stop(Id id);
  /// Returns the task's result, or no value if it had none or `stop` came first. Throws an Error for an unknown id.
  std::optional<int> wait(Id id, const std::stop_token& stop);
  bool is_empty();
  void wait_until_empty(const std::stop_token& stop);

  /// Stops them all, and refuses more.
  void close();
  /// Stops every task and waits for its thread. Call close() first, so that no more are started.
  void join();

 private:
  struct Task {
    std::jthread thread;
    bool done = false;
  };

  bool are_all_done() const PISO_REQUIRES(mutex_);

  Mutex mutex_;
  std::condition_variable_any finished_;
  std::map<Id, int> results_ PISO_GUARDED_BY(mutex_);
  Id last_id_ PISO_GUARDED_BY(mutex_) = 0;
  bool closed_ PISO_GUARDED_BY(mutex_) = false;
  std::map<Id, Task> tasks_ PISO_GUARDED_BY(mutex_);
};

}  // namespace piso::plugins
