#include "runtime/run_control.hpp"

#include <utility>

#include "base/error.hpp"

namespace piso {
namespace {

[[noreturn]] void refuse_while_running() {
  throw Error("the agent is already working: send the prompt with streamingBehavior steer or followUp");
}

}  // namespace

// ---- Input

RunControl::Next RunControl::admit(const MessagePtr& prompt, std::optional<Delivery> delivery,
                                   const std::stop_token& stop) {
  Lock lock(mutex_);
  if (!phase_changed_.wait(lock, stop, [&]() PISO_REQUIRES(mutex_) { return is_closed_ || !is_ending(); })) {
    throw Error("the prompt was stopped before it was sent");
  }
  require_open();
  if (!run_) {
    run_ = RunState();
    return Next::StartRun;
  }
  if (!delivery) refuse_while_running();
  queue_.push(prompt, *delivery);
  return Next::Nothing;
}

void RunControl::require_room_for(std::optional<Delivery> delivery) const {
  if (!delivery && phase() == RunPhase::Running) refuse_while_running();
}

void RunControl::enqueue(MessagePtr message, Delivery delivery) {
  const Lock lock(mutex_);
  require_open();
  queue_.push(std::move(message), delivery);
}

RunControl::Next RunControl::send(Sent sent, bool starts_run) {
  const Lock lock(mutex_);
  require_open();
  const bool has_run = current_phase() == RunPhase::Running || current_phase() == RunPhase::Stopping;
  if (!has_run && !starts_run) return Next::StoreMessage;
  sent_.push_back(std::move(sent));
  if (has_run) return Next::Nothing;
  run_ = RunState();
  phase_changed_.notify_all();
  return Next::StartRun;
}

void RunControl::keep_for_next_prompt(MessagePtr message) {
  const Lock lock(mutex_);
  require_open();
  for_next_prompt_.push_back(std::move(message));
}

QueuedTexts RunControl::queued() const {
  const Lock lock(mutex_);
  return queue_.texts();
}

WithdrawnTexts RunControl::withdraw_user_messages() {
  const Lock lock(mutex_);
  return queue_.withdraw_user_messages();
}

// ---- For the run

std::stop_token RunControl::stop_token() const {
  const Lock lock(mutex_);
  return run_.value().stop.get_token();
}

std::vector<RunControl::Sent> RunControl::take_sent() {
  const Lock lock(mutex_);
  return std::exchange(sent_, {});
}

void RunControl::requeue(QueuedMessage queued) {
  const Lock lock(mutex_);
  queue_.push(std::move(queued.message), queued.delivery);
}

Messages RunControl::take(Delivery delivery, QueueMode mode) {
  const Lock lock(mutex_);
  return current_phase() == RunPhase::Running ? queue_.take(delivery, mode) : Messages();
}

Messages RunControl::take_plugin_steers() {
  const Lock lock(mutex_);
  return queue_.take_plugin_steers();
}

Messages RunControl::take_left_behind() {
  const Lock lock(mutex_);
  return queue_.take_left_behind();
}

Messages RunControl::take_next_prompt_messages() {
  const Lock lock(mutex_);
  return std::exchange(for_next_prompt_, {});
}

Messages RunControl::take_plugin_leftovers() {
  const Lock lock(mutex_);
  return drain_plugin_input();
}

PromptOverride RunControl::prompt_override() const {
  const Lock lock(mutex_);
  return run_ ? run_->prompt_override : PromptOverride();
}

void RunControl::set_prompt_override(PromptOverride change) {
  const Lock lock(mutex_);
  run_.value().prompt_override = std::move(change);
}

void RunControl::set_waiting_to_retry(bool is_waiting) {
  const Lock lock(mutex_);
  run_.value().is_waiting_to_retry = is_waiting;
}

std::optional<Messages> RunControl::try_to_settle(std::optional<RunOutcome>& outcome, bool cannot_go_on) {
  const Lock lock(mutex_);
  const bool goes_on = current_phase() == RunPhase::Running && !cannot_go_on;
  if (goes_on && !(queue_.empty() && sent_.empty())) return std::nullopt;

  const std::string reason = run_.value().abort_reason;
  if (outcome && !reason.empty()) outcome = {RunOutcome::Status::Failed, reason, outcome->last_reply};
  if (outcome) last_outcome_ = *outcome;
  run_ = RunState{.phase = RunPhase::Settling};
  queue_.mark_left_behind();
  return drain_plugin_input();
}

void RunControl::end_run() {
  const Lock lock(mutex_);
  if (current_phase() == RunPhase::Settling) run_.reset();
  phase_changed_.notify_all();
}

// ---- For anyone

RunPhase RunControl::phase() const {
  const Lock lock(mutex_);
  return current_phase();
}

bool RunControl::is_waiting_to_retry() const {
  const Lock lock(mutex_);
  return run_ && run_->is_waiting_to_retry;
}

RunOutcome RunControl::last_outcome() const {
  const Lock lock(mutex_);
  return last_outcome_;
}

void RunControl::abort(std::string reason) {
  std::stop_source stop(std::nostopstate);
  if (const Lock lock(mutex_); run_ && run_->phase != RunPhase::Settling) {
    run_->phase = RunPhase::Stopping;
    if (run_->abort_reason.empty()) run_->abort_reason = std::move(reason);
    stop = run_->stop;
  }
  stop.request_stop();  // Its callbacks may call back.
}

bool RunControl::wait_while_ending(const std::stop_token& stop) {
  Lock lock(mutex_);
  return phase_changed_.wait(lock, stop, [&]() PISO_REQUIRES(mutex_) { return !is_ending(); });
}

void RunControl::close() {
  {
    const Lock lock(mutex_);
    is_closed_ = true;
    phase_changed_.notify_all();
  }
  abort({});
}

bool RunControl::is_closed() const {
  const Lock lock(mutex_);
  return is_closed_;
}

bool RunControl::is_ending() const {
  return current_phase() == RunPhase::Stopping || current_phase() == RunPhase::Settling;
}

Messages RunControl::drain_plugin_input() {
  Messages left = queue_.take_plugin_messages();
  for (const Sent& sent : std::exchange(sent_, {})) {
    if (const auto* queued = std::get_if<QueuedMessage>(&sent)) left.push_back(queued->message);
  }
  std::erase_if(left, [](const MessagePtr& message) { return message->as<CustomMessage>() == nullptr; });
  return left;
}

void RunControl::require_open() const {
  if (is_closed_) throw Error("the session has ended");
}

}  // namespace piso
