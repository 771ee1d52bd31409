#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <thread>

#include "base/clock.hpp"
#include "base/mutex.hpp"

namespace piso {

/// A stop that comes with its parent's, after a timeout, or on request.
class Cancellation {
 public:
  explicit Cancellation(const std::stop_token& parent, std::optional<Millis> timeout = {})
      : with_parent_(parent, [this] { source_.request_stop(); }) {
    if (!timeout) return;
    timer_ = std::jthread([this, delay = *timeout](const std::stop_token& ended) {
      if (sleep_for(delay, ended)) source_.request_stop();
    });
  }

  std::stop_token token() const { return source_.get_token(); }
  std::stop_source source() const { return source_; }
  bool is_requested() const { return source_.stop_requested(); }
  void request() { source_.request_stop(); }

 private:
  std::stop_source source_;
  std::stop_callback<std::function<void()>> with_parent_;
  std::jthread timer_;
};

/// Stops the work that has taken a token so far, and none that takes one later. Thread-safe.
class RenewedStop {
 public:
  std::stop_token token() const { return source_.get().get_token(); }

  void request() {
    std::stop_source former(std::nostopstate);
    source_.with([&](std::stop_source& source) {
      // After request_for_good(), the stopped source must stay.
      if (!source.stop_requested()) former = std::exchange(source, {});
    });
    former.request_stop();  // Outside the lock, since its callbacks may take a token.
  }

  /// Also stops the work that is yet to come.
  void request_for_good() {
    std::stop_source stopped;
    stopped.request_stop();
    source_.exchange(stopped).request_stop();
  }

 private:
  Guarded<std::stop_source> source_;
};

}  // namespace piso
