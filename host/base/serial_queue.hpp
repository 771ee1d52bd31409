#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <thread>

#include "base/mutex.hpp"

namespace piso {

/// Runs jobs one at a time, in order, on a thread of its own. A job must not throw.
class SerialQueue {
 public:
  SerialQueue();
  /// Finishes the jobs that were posted.
  ~SerialQueue();

  void post(std::function<void()> job);
  bool is_current_thread() const { return std::this_thread::get_id() == thread_.get_id(); }

 private:
  void work();

  Mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::function<void()>> jobs_ PISO_GUARDED_BY(mutex_);
  bool closing_ PISO_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace piso
