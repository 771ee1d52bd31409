#pragma once

#include <condition_variable>
#include <deque>
#include <stop_token>

#include "base/error.hpp"
#include "base/mutex.hpp"

namespace piso {

/// A lock that is granted in the order in which it was asked for, and whose wait can be stopped.
class FifoLock {
 public:
  class Hold {
   public:
    /// Throws an Error if `stop` ends the wait.
    explicit Hold(FifoLock& owner, const std::stop_token& stop = {}) : owner_(owner) {
      if (!owner_.wait_until_first(this, stop)) throw Error("it was stopped while it waited for earlier input");
    }
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold() { owner_.leave(this); }

   private:
    FifoLock& owner_;
  };

 private:
  bool wait_until_first(const Hold* hold, const std::stop_token& stop) {
    Lock lock(mutex_);
    waiters_.push_back(hold);
    if (changed_.wait(lock, stop, [&]() PISO_REQUIRES(mutex_) { return waiters_.front() == hold; })) return true;
    std::erase(waiters_, hold);
    return false;
  }

  void leave(const Hold* hold) {
    const Lock lock(mutex_);
    std::erase(waiters_, hold);
    changed_.notify_all();
  }

  Mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<const Hold*> waiters_ PISO_GUARDED_BY(mutex_);
};

}  // namespace piso
