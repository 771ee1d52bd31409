#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <shared_mutex>
#include <stop_token>
#include <string_view>

#include "core/events.hpp"

namespace piso {

/// The plugins, as the bus sees them. Called from several threads; never throws.
class EventHandlers {
 public:
  virtual ~EventHandlers() = default;

  /// This must be cheap, since it is called for every streamed delta.
  virtual bool wants(std::string_view /*event_name*/) const { return false; }
  /// Runs the handlers and writes their replies into the event.
  virtual void deliver(Event&, const std::stop_token&) {}
};

/// Carries events to plugins, then to frontends, on the thread that emits them.
class EventBus {
 public:
  /// Called from any thread, and from several at once. It must be quick, and must neither emit nor wait for the loop.
  using Observer = std::function<void(const Event&)>;

  /// Observes until it is destroyed.
  class Observation {
   public:
    Observation(EventBus& bus, Observer observer);
    Observation(const Observation&) = delete;
    Observation& operator=(const Observation&) = delete;
    ~Observation();

   private:
    EventBus& bus_;
    std::list<Observer>::iterator place_;
  };

  /// The former handlers must outlive any event that is on its way.
  void set_handlers(EventHandlers* handlers) { handlers_ = handlers; }

  /// Whether a plugin listens, for events that are costly to build.
  template <typename Kind>
  bool is_handled() const {
    return handlers_of<Kind>() != nullptr;
  }

  /// Returns the event with the plugins' replies.
  template <typename Kind>
  Kind emit(Kind kind, const std::stop_token& stop = {}) {
    Event event(std::move(kind));
    if (EventHandlers* handlers = handlers_of<Kind>()) handlers->deliver(event, stop);
    if (Kind::kAudience != event::Audience::Plugins) show(event);
    return std::get<Kind>(std::move(event));
  }

 private:
  template <typename Kind>
  EventHandlers* handlers_of() const {
    if (Kind::kAudience == event::Audience::Frontends) return nullptr;
    EventHandlers* const handlers = handlers_;
    return handlers != nullptr && handlers->wants(Kind::kName) ? handlers : nullptr;
  }
  void show(const Event& event);

  std::atomic<EventHandlers*> handlers_ = nullptr;
  std::shared_mutex mutex_;  ///< Guards the list, and is shared while observers run.
  std::list<Observer> observers_;
};

}  // namespace piso
