// A mutex and a lock that Clang's thread-safety analysis understands. Each field that a mutex protects is marked
// PISO_GUARDED_BY, and each function or lambda that needs it held PISO_REQUIRES. `scripts/lint` checks the marks.
#pragma once

#include <memory>
#include <mutex>
#include <utility>

#ifdef __clang__
#define PISO_THREAD_SAFETY(attribute) __attribute__((attribute))
#else
#define PISO_THREAD_SAFETY(attribute)
#endif

#define PISO_GUARDED_BY(mutex) PISO_THREAD_SAFETY(guarded_by(mutex))
#define PISO_REQUIRES(mutex) PISO_THREAD_SAFETY(requires_capability(mutex))

namespace piso {

class PISO_THREAD_SAFETY(capability("mutex")) Mutex {
  friend class Lock;
  std::mutex mutex_;
};

/// Holds a mutex until it is destroyed. It works with std::condition_variable_any.
class PISO_THREAD_SAFETY(scoped_lockable) Lock {
 public:
  explicit Lock(Mutex& mutex) PISO_THREAD_SAFETY(acquire_capability(mutex)) : lock_(mutex.mutex_) {}
  ~Lock() PISO_THREAD_SAFETY(release_capability()) {}

  void lock() PISO_THREAD_SAFETY(acquire_capability()) { lock_.lock(); }
  void unlock() PISO_THREAD_SAFETY(release_capability()) { lock_.unlock(); }

 private:
  std::unique_lock<std::mutex> lock_;
};

/// A small value that any thread may read or change.
template <typename Value>
class Guarded {
 public:
  explicit Guarded(Value value = {}) : value_(std::move(value)) {}

  Value get() const {
    const Lock lock(mutex_);
    return value_;
  }

  Value exchange(Value value) {
    const Lock lock(mutex_);
    return std::exchange(value_, std::move(value));
  }

  /// Calls `action` with the value, under the lock, and returns what it does.
  template <typename Action>
  auto with(const Action& action) {
    const Lock lock(mutex_);
    return action(value_);
  }

 private:
  mutable Mutex mutex_;
  Value value_ PISO_GUARDED_BY(mutex_);
};

/// An object that is replaced whole, so that a reader keeps a consistent one for as long as it needs it.
template <typename Object>
using Replaceable = Guarded<std::shared_ptr<Object>>;

}  // namespace piso
