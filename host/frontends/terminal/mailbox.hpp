#pragma once

#include <functional>
#include <mutex>
#include <utility>
#include <vector>

#include "base/fd.hpp"

namespace piso::terminal {

struct Scene;

/// Carries changes from any thread to the one that draws.
class Mailbox {
 public:
  using Letter = std::function<void(Scene&)>;

  /// Readable while there are letters.
  int fd() const { return wakeup_.fd(); }

  void post(Letter letter) {
    const std::lock_guard lock(mutex_);
    if (is_closed_) return;
    if (letters_.empty()) wakeup_.signal();
    letters_.push_back(std::move(letter));
  }

  /// Returns whether there were any.
  bool deliver(Scene& scene) {
    const std::vector<Letter> letters = take(false);
    for (const Letter& letter : letters) letter(scene);
    return !letters.empty();
  }

  /// Drops what has come, and what will.
  void close() { take(true); }

 private:
  std::vector<Letter> take(bool close) {
    const std::lock_guard lock(mutex_);
    is_closed_ = is_closed_ || close;
    if (!letters_.empty()) wakeup_.clear();
    return std::exchange(letters_, {});
  }

  Wakeup wakeup_;
  std::mutex mutex_;
  std::vector<Letter> letters_;
  bool is_closed_ = false;
};

}  // namespace piso::terminal
