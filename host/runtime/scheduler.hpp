#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <stop_token>
#include <type_traits>

#include "base/serial_queue.hpp"
#include "base/warn.hpp"

namespace piso {

/// The runtime's one thread, on which runs, compactions and session changes take turns. Thread-safe.
class Scheduler {
 public:
  using Job = std::function<void(const std::stop_token&)>;
  /// A job for between turns also goes ahead of a run, as soon as that calls run_interjections().
  enum class When { InOrder, BetweenTurns };

  /// `on_failure` hears of what a job throws that nobody waits for.
  explicit Scheduler(Warn on_failure) : on_failure_(std::move(on_failure)) {}

  void post(Job job, When when = When::InOrder);

  /// Waits for the job, and returns or throws what it does.
  template <typename Work>
  auto perform(Work work, When when = When::InOrder) {
    refuse_own_thread();
    using Result = std::invoke_result_t<Work, const std::stop_token&>;
    auto task = std::make_shared<std::packaged_task<Result(const std::stop_token&)>>(std::move(work));
    auto result = task->get_future();
    post([task](const std::stop_token& stop) { (*task)(stop); }, when);
    return result.get();
  }

  /// Called by the job under way.
  void run_interjections(const std::stop_token& stop);

  /// Requests the stop of every job posted so far.
  void stop_jobs();

  bool is_idle() const;
  void wait_until_idle();

 private:
  void refuse_own_thread() const;
  void run_guarded(const Job& job, const std::stop_token& stop) const;

  Warn on_failure_;
  mutable std::mutex mutex_;
  std::condition_variable idle_;
  std::size_t unfinished_ = 0;
  std::stop_source stop_;
  std::deque<Job> interjections_;
  SerialQueue thread_;  // Last, since its destructor finishes the jobs.
};

}  // namespace piso
