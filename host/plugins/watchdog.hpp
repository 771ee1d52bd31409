#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <optional>
#include <thread>
#include <utility>

#include "base/clock.hpp"
#include "base/mutex.hpp"

namespace piso::plugins {

/// Notices handlers that overrun. Its thread starts with the first deadline and is not woken for later ones, so a
/// watch costs no system call. Thread-safe.
class Watchdog {
  using TimePoint = SteadyClock::time_point;
  struct Entry {
    std::function<void()> on_overrun;
    std::optional<TimePoint> deadline;
    std::optional<TimePoint> paused_at;
  };

 public:
  /// A budget of time, which is not used up while it is paused.
  class Watch {
   public:
    /// `on_overrun` is called on the watchdog's thread, and never after the destructor has returned.
    Watch(Watchdog& watchdog, std::optional<Millis> budget, std::function<void()> on_overrun);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

    void pause();
    void resume();
    void shorten_to(Millis budget);

   private:
    Watchdog& watchdog_;
    std::list<Entry>::iterator entry_;  ///< Used under the watchdog's mutex.
  };

  Watchdog() = default;
  /// With a clock of the caller's it starts no thread, and the caller calls check() when that clock has moved.
  explicit Watchdog(std::function<TimePoint()> clock) : clock_(std::move(clock)) {}

  /// Calls `on_overrun` of each watch whose time is up. Returns how many watches still have time running.
  std::size_t check();

 private:
  TimePoint now() const { return clock_ ? clock_() : SteadyClock::now(); }
  void wake_by(std::optional<TimePoint> deadline) PISO_REQUIRES(mutex_);
  Entry* most_urgent() PISO_REQUIRES(mutex_);
  /// Returns false if `stop` came first.
  bool sleep_until_alarm(const std::stop_token& stop);

  const std::function<TimePoint()> clock_;
  Mutex mutex_;
  std::condition_variable_any changed_;
  std::list<Entry> entries_ PISO_GUARDED_BY(mutex_);
  const Entry* overrunning_ PISO_GUARDED_BY(mutex_) = nullptr;  ///< Whose `on_overrun` is being called.
  std::optional<TimePoint> alarm_ PISO_GUARDED_BY(mutex_);
  std::jthread thread_ PISO_GUARDED_BY(mutex_);
};

}  // namespace piso::plugins
