#include "agent/event_bus.hpp"

#include <mutex>

namespace piso {

EventBus::Observation::Observation(EventBus& bus, Observer observer) : bus_(bus) {
  const std::unique_lock lock(bus_.mutex_);
  place_ = bus_.observers_.insert(bus_.observers_.end(), std::move(observer));
}

EventBus::Observation::~Observation() {
  const std::unique_lock lock(bus_.mutex_);
  bus_.observers_.erase(place_);
}

void EventBus::show(const Event& event) {
  const std::shared_lock lock(mutex_);
  for (const Observer& observer : observers_) observer(event);
}

}  // namespace piso
