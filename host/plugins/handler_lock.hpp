#pragma once

#include <condition_variable>
#include <optional>
#include <stop_token>
#include <utility>

#include "base/mutex.hpp"

namespace piso::plugins {

/// What a handler is for. That decides how long it may take, and what it may ask of the host.
enum class HandlerRole {
  Event,       ///< The run or the screen waits for it, so both its time and its wait for the lock are limited.
  Background,  ///< A timer, or word from a job. Its time is limited, and it may change the session.
  Tool,        ///< Also a provider. It may take any time.
  Command,     ///< Also a shortcut or subcommand. It may take any time, and may change the session.
};

/// The right to run a plugin's code, which one handler has at a time. Thread-safe.
class HandlerLock {
 public:
  bool try_acquire(HandlerRole role) {
    const Lock lock(mutex_);
    if (holder_) return false;
    holder_ = role;
    return true;
  }

  /// Returns false if `stop` came first.
  bool acquire(HandlerRole role, const std::stop_token& stop = {}) {
    Lock lock(mutex_);
    if (!released_.wait(lock, stop, [&]() PISO_REQUIRES(mutex_) { return !holder_; })) return false;
    holder_ = role;
    return true;
  }

  void release() {
    const Lock lock(mutex_);
    holder_.reset();
    is_overdue_ = false;
    released_.notify_all();
  }

  std::optional<HandlerRole> holder() const {
    const Lock lock(mutex_);
    return holder_;
  }

  /// Notes that the holder has made a handler wait for too long, so that later events need not wait too. release()
  /// clears the mark.
  void mark_overdue() {
    const Lock lock(mutex_);
    is_overdue_ = holder_.has_value();
  }

  bool is_overdue() const {
    const Lock lock(mutex_);
    return is_overdue_;
  }

 private:
  mutable Mutex mutex_;
  std::condition_variable_any released_;
  std::optional<HandlerRole> holder_ PISO_GUARDED_BY(mutex_);
  bool is_overdue_ PISO_GUARDED_BY(mutex_) = false;
};

}  // namespace piso::plugins
