#include "frontends/event_stream.hpp"

#include <unistd.h>

#include "base/fd.hpp"
#include "base/json.hpp"
#include "core/event_json.hpp"

namespace piso {
namespace {

/// pi's clients have no names for these.
bool is_for_piso_alone(const Event& event) {
  return std::holds_alternative<event::ModelChanged>(event) || std::holds_alternative<event::SessionChanged>(event) ||
         std::holds_alternative<event::Reloaded>(event) || std::holds_alternative<event::ShutdownRequested>(event);
}

}  // namespace

EventStream::EventStream(EventBus& bus, std::function<void()> on_broken)
    : on_broken_(std::move(on_broken)), observation_(bus, [this](const Event& event) {
        if (!is_for_piso_alone(event)) write(to_json(event));
      }) {}

void EventStream::write(const Json& record) { write_line(dump_json(record)); }

void EventStream::write_line(std::string_view json) {
  const std::string line = std::string(json) + '\n';
  Lock lock(mutex_);
  if (broken_ || write_all(STDOUT_FILENO, line)) return;
  broken_ = true;
  lock.unlock();
  if (on_broken_) on_broken_();
}

bool EventStream::broken() const {
  const Lock lock(mutex_);
  return broken_;
}

}  // namespace piso
