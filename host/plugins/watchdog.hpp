#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "base/clock.hpp"

namespace piso::plugins {

/// Notices handlers that overrun. Its thread starts with the first deadline and is not woken for later ones, so a
/// watch costs no system call.
class Watchdog {
 public:
  /// A budget of time, which is not used up while it is paused.
  class Watch {
   public:
    /// `on_overrun` is called on the watchdog's thread, and never after the destructor has returned.
    Watch(Watchdog& dog, std::optional<Millis> budget, std::function<void()> on_overrun);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

    void pause();
    void resume();
    void shorten_to(Millis budget);

   private:
    friend Watchdog;

    Watchdog& dog_;
    std::function<void()> on_overrun_;
    std::optional<SteadyClock::time_point> deadline_;
    std::optional<SteadyClock::time_point> paused_at_;
  };

 private:
  void wake_by(std::optional<SteadyClock::time_point> deadline);
  Watch* most_urgent() const;
  void patrol(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Watch*> watches_;
  const Watch* overrunning_ = nullptr;  ///< Whose `on_overrun` is being called.
  std::optional<SteadyClock::time_point> alarm_;
  std::jthread thread_;
};

}  // namespace piso::plugins
