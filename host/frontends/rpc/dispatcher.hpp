#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <list>
#include <stop_token>

#include "base/clock.hpp"
#include "base/mutex.hpp"

namespace piso::rpc {

/// Starts jobs in the order they came, each on a thread of its own. A job holds up the next until it ends or lets that
/// start, but for at most `max_hold`. So a script of commands runs in order, and `abort` still gets through.
class Dispatcher {
 public:
  using LetNextStart = std::function<void()>;
  using Job = std::function<void(const LetNextStart&)>;  ///< Must not throw.

  explicit Dispatcher(Millis max_hold) : max_hold_(max_hold) {}

  /// Blocks while the queue is full. The job is dropped if `stop` comes first.
  void post(Job job, const std::stop_token& stop);
  /// Says that no more jobs will be posted.
  void close();
  /// Starts the jobs, until it is closed and has none left, or until `stop`.
  void run(const std::stop_token& stop);

  /// Lets the next job start, whichever job is holding it up.
  void let_next_start();
  /// Returns false if `stop` came first.
  bool wait_until_idle(const std::stop_token& stop = {});

 private:
  void start(Job job) PISO_REQUIRES(mutex_);
  void let_next_start_after(std::uint64_t number);

  Millis max_hold_;
  Mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Job> waiting_ PISO_GUARDED_BY(mutex_);
  std::uint64_t started_ PISO_GUARDED_BY(mutex_) = 0;
  std::uint64_t ended_ PISO_GUARDED_BY(mutex_) = 0;
  bool is_held_up_ PISO_GUARDED_BY(mutex_) = false;
  bool is_closed_ PISO_GUARDED_BY(mutex_) = false;
  /// Last, since their destructors wait for jobs that use the rest.
  std::list<std::future<void>> threads_ PISO_GUARDED_BY(mutex_);
};

}  // namespace piso::rpc
