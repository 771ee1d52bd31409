#include "frontends/terminal/activity.hpp"

#include <array>

#include <fmt/core.h>

#include "base/utility.hpp"
#include "frontends/terminal/text/layout.hpp"
#include "frontends/terminal/text/quantities.hpp"

namespace piso::terminal {

void Activity::on_event(const Event& event, Instant now) {
  std::visit(Overloaded{
                 [&](const event::AgentStart&) {
                   start_clock(now);
                   is_running_ = true;
                   retry_at_.reset();
                   step_ = "Working";
                 },
                 [&](const event::AgentSettled&) {
                   is_running_ = false;
                   retry_at_.reset();
                 },
                 [&](const event::MessageUpdate& update) {
                   if (update.delta.phase != StreamDelta::Phase::Start) return;
                   step_ = update.delta.kind == StreamDelta::Kind::Thinking ? "Thinking"
                           : update.delta.call != nullptr                   ? "Preparing " + update.delta.call->name
                                                                            : "Writing";
                 },
                 [&](const event::MessageEnd&) { step_ = "Working"; },
                 [&](const event::CompactionStart&) {
                   start_clock(now);
                   is_compacting_ = true;
                 },
                 [&](const event::CompactionEnd&) { is_compacting_ = false; },
                 [&](const event::AutoRetryStart& retry) {
                   retry_at_ = now + retry.delay;
                   attempt_ = fmt::format("{}/{}", retry.attempt, retry.max_attempts);
                 },
                 [](const auto&) {},
             },
             event);
}

void Activity::set_task(std::string label, Instant now) {
  start_clock(now);
  task_ = std::move(label);
}

void Activity::start_clock(Instant now) {
  if (!is_busy()) since_ = now;
}

Line Activity::label(Instant now) const {
  Line line = state(now);
  return line.empty() ? line : line.add(" · Esc stops", kMuted);
}

Line Activity::state(Instant now) const {
  constexpr std::array kSpinner{"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"};
  constexpr Millis kFrameTime{100};
  const auto elapsed = std::chrono::duration_cast<Millis>(now - since_);
  // What is over in a blink gets no label.
  if (!is_busy() || (!is_running_ && elapsed < 2 * kFrameTime)) return {};

  Line line(kSpinner[static_cast<std::size_t>(elapsed / kFrameTime) % kSpinner.size()], kAccent);
  if (is_running_ && !indicator_.visible && !retry_at_) return {};
  if (const StyledLines& frames = indicator_.frames; is_running_ && !frames.empty()) {
    line = from_styled(frames[static_cast<std::size_t>(elapsed / indicator_.interval) % frames.size()]);
  }
  const std::string& step = indicator_.message.empty() ? step_ : indicator_.message;
  if (retry_at_) {
    const Millis left = std::chrono::ceil<std::chrono::seconds>(std::max(*retry_at_, now) - now);
    line.add(fmt::format(" Retry {} in {}", attempt_, short_duration(left)), {Ink::Warning});
  } else {
    line.add(' ' + (is_compacting_ ? "Compacting"
                    : is_running_  ? step
                                   : task_))
        .add(' ' + short_duration(elapsed), kMuted);
  }
  return line;
}

}  // namespace piso::terminal
