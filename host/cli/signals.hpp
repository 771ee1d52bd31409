#pragma once

#include <atomic>
#include <stop_token>
#include <thread>

#include "base/fd.hpp"

namespace piso {

/// Turns SIGINT, SIGTERM and SIGHUP into a stop request, on a thread of its own, so that they work whatever else is
/// stuck. If piso is still there a few seconds later, or at a second signal, it exits on the spot.
/// Make it before any other thread, which inherits the blocked signals.
class SignalWatch {
 public:
  SignalWatch();
  ~SignalWatch();

  std::stop_token token() const { return stop_.get_token(); }
  /// 128 + the signal if one came, as in a shell; else `otherwise`.
  int exit_code(int otherwise) const { return received_ != 0 ? 128 + received_ : otherwise; }

 private:
  enum class Heard { Signal, Dismissal, Nothing };

  Heard listen(int timeout_ms);
  void watch();

  Fd signals_;
  Wakeup dismissed_;
  std::stop_source stop_;
  std::atomic<int> received_ = 0;
  std::thread thread_;
};

}  // namespace piso
