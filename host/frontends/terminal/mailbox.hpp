#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "base/fd.hpp"
#include "base/mutex.hpp"

namespace piso::terminal {

struct Scene;

/// Carries changes from any thread to the one that draws.
class Mailbox {
 public:
  using Change = std::function<void(Scene&)>;

  /// Readable while there are changes.
  int fd() const { return wakeup_.fd(); }

  void post(Change change) {
    const Lock lock(mutex_);
    if (is_closed_) return;
    if (changes_.empty()) wakeup_.signal();
    changes_.push_back(std::move(change));
  }

  /// Applies the changes that wait. Returns whether there were any.
  bool deliver(Scene& scene) {
    const std::vector<Change> changes = take(false);
    for (const Change& change : changes) change(scene);
    return !changes.empty();
  }

  /// Drops the changes that wait, and all that are posted later.
  void close() { take(true); }

 private:
  std::vector<Change> take(bool close) {
    const Lock lock(mutex_);
    is_closed_ = is_closed_ || close;
    if (!changes_.empty()) wakeup_.clear();
    return std::exchange(changes_, {});
  }

  Wakeup wakeup_;
  Mutex mutex_;
  std::vector<Change> changes_ PISO_GUARDED_BY(mutex_);
  bool is_closed_ PISO_GUARDED_BY(mutex_) = false;
};

}  // namespace piso::terminal
