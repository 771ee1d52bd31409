#include "plugins/watchdog.hpp"

#include <algorithm>
#include <utility>

namespace piso::plugins {

Watchdog::Watch::Watch(Watchdog& watchdog, std::optional<Millis> budget, std::function<void()> on_overrun)
    : watchdog_(watchdog) {
  const auto deadline = budget ? std::optional<TimePoint>(watchdog_.now() + *budget) : std::nullopt;
  const Lock lock(watchdog_.mutex_);
  watchdog_.wake_by(deadline);
  entry_ = watchdog_.entries_.insert(watchdog_.entries_.end(), Entry{std::move(on_overrun), deadline});
}

Watchdog::Watch::~Watch() {
  Lock lock(watchdog_.mutex_);
  while (watchdog_.overrunning_ == &*entry_) watchdog_.changed_.wait(lock);
  watchdog_.entries_.erase(entry_);
}

void Watchdog::Watch::pause() {
  const Lock lock(watchdog_.mutex_);
  entry_->paused_at = watchdog_.now();
}

void Watchdog::Watch::resume() {
  const Lock lock(watchdog_.mutex_);
  if (entry_->deadline) *entry_->deadline += watchdog_.now() - *entry_->paused_at;
  entry_->paused_at.reset();
  watchdog_.wake_by(entry_->deadline);
}

void Watchdog::Watch::shorten_to(Millis budget) {
  const Lock lock(watchdog_.mutex_);
  const TimePoint deadline = entry_->paused_at.value_or(watchdog_.now()) + budget;
  entry_->deadline = std::min(deadline, entry_->deadline.value_or(deadline));
  watchdog_.wake_by(entry_->deadline);
}

std::size_t Watchdog::check() {
  Lock lock(mutex_);
  Entry* urgent = nullptr;
  while ((urgent = most_urgent()) != nullptr && *urgent->deadline <= now()) {
    urgent->deadline.reset();
    overrunning_ = urgent;
    lock.unlock();
    urgent->on_overrun();
    lock.lock();
    overrunning_ = nullptr;
    changed_.notify_all();
  }
  alarm_ = urgent != nullptr ? urgent->deadline : std::nullopt;
  return static_cast<std::size_t>(
      std::ranges::count_if(entries_, [](const Entry& entry) { return entry.deadline && !entry.paused_at; }));
}

void Watchdog::wake_by(std::optional<TimePoint> deadline) {
  if (clock_ || !deadline || (alarm_ && *alarm_ <= *deadline)) return;
  alarm_ = deadline;
  changed_.notify_all();
  if (thread_.joinable()) return;
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (sleep_until_alarm(stop)) check();
  });
}

Watchdog::Entry* Watchdog::most_urgent() {
  Entry* urgent = nullptr;
  for (Entry& entry : entries_) {
    if (!entry.deadline || entry.paused_at) continue;
    if (urgent == nullptr || *entry.deadline < *urgent->deadline) urgent = &entry;
  }
  return urgent;
}

bool Watchdog::sleep_until_alarm(const std::stop_token& stop) {
  Lock lock(mutex_);
  while (changed_.wait(lock, stop, [&]() PISO_REQUIRES(mutex_) { return alarm_.has_value(); })) {
    const TimePoint alarm = *alarm_;
    if (!changed_.wait_until(lock, stop, alarm, [&]() PISO_REQUIRES(mutex_) { return alarm_ != alarm; })) break;
  }
  return !stop.stop_requested();
}

}  // namespace piso::plugins
