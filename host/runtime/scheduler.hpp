#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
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
    using Result = std::invoke_result_t<Work, const std::stop_token&>;
    if constexpr (std::is_void_v<Result>) {
      await(std::move(work), when);
    } else {
      std::optional<Result> result;
      await([&](const std::stop_token& stop) { result.emplace(work(stop)); }, when);
      return *std::move(result);
    }
  }

  /// Called by the job under way.
  void run_interjections(const std::stop_token& stop);

  /// Requests the stop of every job posted so far.
  void stop_jobs();

  bool is_idle() const;
  void wait_until_idle();

 private:
  void await(const Job& job, When when);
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
