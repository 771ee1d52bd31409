#include "plugins/watchdog.hpp"

#include <algorithm>
#include <utility>

namespace piso::plugins {

Watchdog::Watch::Watch(Watchdog& dog, std::optional<Millis> budget, std::function<void()> on_overrun)
    : dog_(dog), on_overrun_(std::move(on_overrun)) {
  if (budget) deadline_ = SteadyClock::now() + *budget;
  const std::lock_guard lock(dog_.mutex_);
  dog_.wake_by(deadline_);
  dog_.watches_.push_back(this);
}

Watchdog::Watch::~Watch() {
  std::unique_lock lock(dog_.mutex_);
  dog_.changed_.wait(lock, [&] { return dog_.overrunning_ != this; });
  std::erase(dog_.watches_, this);
}

void Watchdog::Watch::pause() {
  const std::lock_guard lock(dog_.mutex_);
  paused_at_ = SteadyClock::now();
}

void Watchdog::Watch::resume() {
  const std::lock_guard lock(dog_.mutex_);
  if (deadline_) *deadline_ += SteadyClock::now() - *paused_at_;
  paused_at_.reset();
  dog_.wake_by(deadline_);
}

void Watchdog::Watch::shorten_to(Millis budget) {
  const std::lock_guard lock(dog_.mutex_);
  const SteadyClock::time_point deadline = paused_at_.value_or(SteadyClock::now()) + budget;
  deadline_ = std::min(deadline, deadline_.value_or(deadline));
  dog_.wake_by(deadline_);
}

void Watchdog::wake_by(std::optional<SteadyClock::time_point> deadline) {
  if (!deadline || (alarm_ && *alarm_ <= *deadline)) return;
  alarm_ = deadline;
  if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { patrol(stop); });
  changed_.notify_all();
}

Watchdog::Watch* Watchdog::most_urgent() const {
  Watch* urgent = nullptr;
  for (Watch* watch : watches_) {
    if (watch->deadline_ && !watch->paused_at_ && (urgent == nullptr || *watch->deadline_ < *urgent->deadline_)) {
      urgent = watch;
    }
  }
  return urgent;
}

void Watchdog::patrol(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return alarm_.has_value(); }) && !stop.stop_requested()) {
    const SteadyClock::time_point alarm = *alarm_;
    if (changed_.wait_until(lock, stop, alarm, [&] { return alarm_ != alarm; })) continue;

    Watch* const urgent = most_urgent();
    alarm_ = urgent != nullptr ? urgent->deadline_ : std::nullopt;
    if (!alarm_ || *alarm_ > SteadyClock::now()) continue;
    urgent->deadline_.reset();
    overrunning_ = urgent;
    lock.unlock();
    urgent->on_overrun_();
    lock.lock();
    overrunning_ = nullptr;
    changed_.notify_all();
  }
}

}  // namespace piso::plugins
