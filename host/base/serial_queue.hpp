#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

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

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace piso
