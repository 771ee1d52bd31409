#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <type_traits>
#include <vector>

#include "base/cancellation.hpp"
#include "base/mutex.hpp"
#include "base/serial_queue.hpp"
#include "base/warn.hpp"

namespace piso {

/// The runtime's one thread, on which runs, compactions and session changes follow each other. Thread-safe.
class Scheduler {
 public:
  using Job = std::function<void(const std::stop_token&)>;
  /// Stands for all the jobs that had been posted at some moment.
  using Mark = std::uint64_t;
  /// A BetweenTurns job does not wait for a run to end, but only for its next run_jobs_between_turns().
  enum class When { InOrder, BetweenTurns };

  /// `on_failure` gets the message of an exception from a job that nobody waits for.
  explicit Scheduler(Warn on_failure) : on_failure_(std::move(on_failure)) {}

  void post(Job job, When when = When::InOrder);

  /// Waits for the job, and returns or throws what it does.
  template <typename Work>
  auto perform(Work work, When when = When::InOrder) {
    using Result = std::invoke_result_t<Work, const std::stop_token&>;
    if constexpr (std::is_void_v<Result>) {
      await(std::move(work), when);
    } else {
      std::optional<Result> result;
      await([&](const std::stop_token& stop) { result.emplace(work(stop)); }, when);
      return *std::move(result);
    }
  }

  /// Runs the BetweenTurns jobs that wait. Only the job under way may call it.
  void run_jobs_between_turns(const std::stop_token& stop);

  /// Requests the stop of every job posted so far.
  Mark stop_jobs();
  void wait_for_jobs(Mark mark);

  bool is_idle() const;
  /// Returns false if `stop` came first. Like every wait here, it throws an Error on the scheduler's own thread.
  bool wait_until_idle(const std::stop_token& stop = {});

 private:
  void await(const Job& job, When when);
  void refuse_own_thread() const;
  void run_guarded(const Job& job, const std::stop_token& stop) const;

  Warn on_failure_;
  RenewedStop stop_;
  mutable Mutex mutex_;
  std::condition_variable_any progressed_;
  Mark posted_ PISO_GUARDED_BY(mutex_) = 0;
  Mark finished_ PISO_GUARDED_BY(mutex_) = 0;
  std::vector<Job> between_turns_ PISO_GUARDED_BY(mutex_);
  SerialQueue thread_;  // Last, since its destructor finishes the jobs.
};

}  // namespace piso
