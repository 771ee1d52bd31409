#pragma once

#include <functional>
#include <string_view>

#include "agent/event_bus.hpp"
#include "base/json_fwd.hpp"
#include "base/mutex.hpp"

namespace piso {

/// Standard output as JSON lines: each event that frontends hear, for as long as it lives. Thread-safe.
/// A slow reader holds up the run rather than make piso grow.
class EventStream {
 public:
  /// `on_broken` is called once, by the write that finds the reader gone.
  explicit EventStream(EventBus& bus, std::function<void()> on_broken = {});

  void write(const Json& record);
  /// A record that is JSON already, without its line break.
  void write_line(std::string_view json);
  /// Whether the reader has gone.
  bool broken() const;

 private:
  mutable Mutex mutex_;
  bool broken_ PISO_GUARDED_BY(mutex_) = false;
  std::function<void()> on_broken_;
  EventBus::Observation observation_;
};

}  // namespace piso
