#include "plugins/plugin.hpp"

#include "base/cancellation.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/utility.hpp"

namespace piso::plugins {
namespace {

/// A plugin may pass on bytes that it read somewhere.
Json parse_plugin_json(std::string_view text) {
  return is_valid_utf8(text) ? parse_json(text) : parse_json(sanitize_utf8(text));
}

Json parse_reply(const Reply& reply) {
  if (!reply.ok) throw Error("{}", reply.text.empty() ? "the handler failed" : reply.text);
  try {
    return reply.text.empty() ? Json() : parse_plugin_json(reply.text);
  } catch (const Error& error) {
    throw Error("its reply is not JSON: {}", error.what());
  }
}

bool has_time_limit(HandlerRole role) { return role == HandlerRole::Event || role == HandlerRole::Background; }

}  // namespace

/// Keeps the endpoint and the owner from being destroyed.
class Plugin::Use {
 public:
  enum class Kind { Invocation, Call };

  Use(Plugin& plugin, Kind kind) : plugin_(plugin), kind_(kind) {
    const Lock lock(plugin_.mutex_);
    if (plugin_.state_ == State::Closed) throw PluginDown("{}", plugin_.why_closed_);
    ++plugin_.uses_;
    if (kind_ == Kind::Invocation) ++plugin_.invocations_;
  }
  Use(const Use&) = delete;
  Use& operator=(const Use&) = delete;
  ~Use() {
    const Lock lock(plugin_.mutex_);
    --plugin_.uses_;
    if (kind_ == Kind::Invocation) --plugin_.invocations_;
    if (plugin_.invocations_ == 0) plugin_.changed_.notify_all();
  }

 private:
  Plugin& plugin_;
  Kind kind_;
};

/// Where an invocation's `report_update` goes. Any thread may report, even as the invocation ends.
class Plugin::UpdateSink {
 public:
  explicit UpdateSink(std::function<void(const Json&)> listener) : listener_(std::move(listener)) {}

  void forward(const Json& update) {
    listener_.with([&](const auto& listener) {
      if (listener) listener(update);
    });
  }
  void end() { listener_.exchange(nullptr); }

 private:
  Guarded<std::function<void(const Json&)>> listener_;
};

/// A handler from when it has acquired the lock until it returns. It belongs to the handler's thread.
class Plugin::RunningHandler {
 public:
  RunningHandler(Plugin& plugin, const Invocation& invocation, Cancellation& cancellation)
      : lock_(plugin.handler_lock_),
        role_(invocation.role),
        stop_(cancellation.token()),
        watch_(*plugin.watchdog_, has_time_limit(role_) ? plugin.time_limit_ : std::nullopt,
               [&plugin, &invocation, &cancellation] {
                 plugin.on_overrun(invocation.purpose, cancellation.is_requested());
                 cancellation.request();
               }) {}
  RunningHandler(const RunningHandler&) = delete;
  RunningHandler& operator=(const RunningHandler&) = delete;
  ~RunningHandler() { release_lock(); }

  Watchdog::Watch& watch() { return watch_; }
  CallOrigin origin() const { return {stop_, role_ == HandlerRole::Command || role_ == HandlerRole::Background}; }

  /// Returns whether it held the lock.
  bool release_lock() {
    if (!std::exchange(holds_lock_, false)) return false;
    lock_.release();
    return true;
  }

  void acquire_lock() {
    if (!std::exchange(holds_lock_, true)) lock_.acquire(role_);
  }

 private:
  HandlerLock& lock_;
  HandlerRole role_;
  std::stop_token stop_;
  bool holds_lock_ = true;
  Watchdog::Watch watch_;
};

Plugin::Plugin(PluginOwner& owner, std::shared_ptr<Watchdog> watchdog, PluginSource source,
               std::optional<Millis> time_limit, const MakeEndpoint& make_endpoint)
    : owner_(owner), watchdog_(std::move(watchdog)), source_(std::move(source)), time_limit_(time_limit) {
  endpoint_ =
      make_endpoint({.call = [this](auto method, auto parameters) { return serve(method, parameters, nullptr); },
                     .output = [this](std::string_view line) { owner_.log(*this, line); },
                     .ended = [this](const std::string& how) { fail("it " + how, "its helper"); }});
}

// ---- From the host to the plugin

Json Plugin::invoke(const Invocation& invocation) {
  const Use use(*this, Use::Kind::Invocation);
  const std::uint64_t id = ++last_id_;
  Cancellation cancellation(invocation.stop);
  const std::stop_callback with_plugin(closed_.get_token(), [&] { cancellation.request(); });

  const auto updates = invocation.on_update ? std::make_shared<UpdateSink>(invocation.on_update) : nullptr;
  if (updates) updates_.with([&](auto& all) { all[id] = updates; });
  const ScopeExit end_updates([&] {
    if (!updates) return;
    updates->end();
    updates_.with([&](auto& all) { all.erase(id); });
  });

  acquire_lock(invocation.role, cancellation.token());
  RunningHandler running(*this, invocation, cancellation);
  throw_if_closed();
  const std::stop_callback on_cancel(cancellation.token(), [&] {
    endpoint_->cancel(id);
    running.watch().shorten_to(kGrace);
  });
  try {
    return parse_reply(endpoint_->invoke(id, invocation.handler, invocation.input, [&](auto method, auto parameters) {
      return serve(method, parameters, &running);
    }));
  } catch (const Error&) {
    throw_if_closed();
    throw;
  }
}

std::optional<Json> Plugin::try_invoke(const Invocation& invocation) {
  try {
    return invoke(invocation);
  } catch (const PluginDown&) {
    return std::nullopt;
  } catch (const std::exception& error) {
    report(invocation.purpose, error.what());
    return std::nullopt;
  }
}

/// Only an event's wait has a time limit. When that runs out the holder is marked overdue, and further events are
/// refused at once until it lets go.
void Plugin::acquire_lock(HandlerRole role, const std::stop_token& cancelled) {
  constexpr std::string_view kBusy = "it was busy with another handler";
  const std::optional<Millis> limit = role == HandlerRole::Event ? time_limit_ : std::nullopt;
  while (!handler_lock_.try_acquire(role)) {
    if (limit && handler_lock_.is_overdue()) throw PluginDown("{}", kBusy);
    std::stop_source give_up;
    Watchdog::Watch watch(*watchdog_, limit, [&] { give_up.request_stop(); });
    // What follows an abort, such as `agent_end`, still deserves a short wait.
    const std::stop_callback on_cancel(cancelled, [&] { watch.shorten_to(kGrace); });
    if (handler_lock_.acquire(role, give_up.get_token())) return;
    if (cancelled.stop_requested()) throw Error("{}", kBusy);
    if (handler_lock_.holder() == HandlerRole::Tool) continue;  // The run waits for that tool in any case.
    handler_lock_.mark_overdue();
    throw Error("{} for more than {} ms; it hears no events until that one ends", kBusy, limit.value().count());
  }
}

// ---- From the plugin to the host

Reply Plugin::serve(std::string_view method, std::string_view parameters, RunningHandler* running) {
  if (running != nullptr) running->watch().pause();
  const ScopeExit resume_watch([&] {
    if (running != nullptr) running->watch().resume();
  });
  try {
    // These two work in every state, so that a handler is never left running beside another by mistake.
    if (method == "release_lock") return {true, running != nullptr && running->release_lock() ? "true" : "false"};
    if (method != "acquire_lock") return {true, run_method(method, parameters, running)};
    if (running != nullptr) running->acquire_lock();
    return {};
  } catch (const std::exception& error) {
    return {false, error.what()};
  }
}

std::string Plugin::run_method(std::string_view method, std::string_view parameters, RunningHandler* running) {
  const Use use(*this, Use::Kind::Call);
  const MethodKind kind = owner_.kind_of(method);
  const Json json = parameters.empty() ? Json::object() : parse_plugin_json(parameters);
  if (!json.is_object()) throw Error("the parameters must be an object");
  const bool changes = kind == MethodKind::Changes || kind == MethodKind::ChangesAndBlocks;
  if (changes && defer_while_loading(method, json)) return {};
  if (running == nullptr) return owner_.run_method(*this, method, json, {closed_.get_token(), true});

  const bool blocks = kind == MethodKind::Blocks || kind == MethodKind::ChangesAndBlocks;
  const bool has_released = blocks && running->release_lock();
  const ScopeExit lock_again([&] {
    if (has_released) running->acquire_lock();
  });
  return owner_.run_method(*this, method, json, running->origin());
}

bool Plugin::defer_while_loading(std::string_view method, const Json& parameters) {
  const Lock lock(mutex_);
  if (state_ == State::Loading) deferred_.push_back({std::string(method), to_raw(parameters)});
  return state_ == State::Loading;
}

void Plugin::forward_update(std::uint64_t invocation, const Json& update) {
  const std::shared_ptr<UpdateSink> updates =
      updates_.with([&](auto& all) { return all.contains(invocation) ? all[invocation] : nullptr; });
  if (!updates) throw Error("invocation {} has ended, or takes no updates", invocation);
  updates->forward(update);
}

// ---- Failures

void Plugin::on_overrun(std::string_view purpose, bool was_cancelled) {
  const std::string symptom = was_cancelled
                                  ? fmt::format("it is stuck in {} and ignores the request to stop", purpose)
                                  : fmt::format("it is stuck in {} for more than {} ms", purpose, time_limit_->count());
  if (!endpoint_->can_be_killed()) {
    return report(purpose, symptom + "; it runs inside piso, which can only wait for it");
  }
  fail(symptom, purpose);
  endpoint_->kill();
}

void Plugin::fail(const std::string& reason, std::string_view purpose) {
  const std::string message = state() == State::Active ? reason + "; /reload restarts it" : reason;
  const State before = move_to_closed(message);
  if (before == State::Closed) return;
  if (before != State::Loading) report(purpose, message);  // Otherwise start() throws it.
  cancel_all_work();
}

void Plugin::report(std::string_view purpose, std::string_view problem) {
  // It counts as a use, though unlike a Use it is allowed after a crash.
  Lock lock(mutex_);
  if (!may_use_owner_) return;
  ++uses_;
  lock.unlock();
  owner_.report(*this, purpose, problem);
  lock.lock();
  --uses_;
  changed_.notify_all();
}

void Plugin::throw_if_closed() const {
  const Lock lock(mutex_);
  if (state_ == State::Closed) throw PluginDown("{}", why_closed_);
}

// ---- Its states

Plugin::State Plugin::state() const {
  const Lock lock(mutex_);
  return state_;
}

void Plugin::open() try {
  const Watchdog::Watch watch(*watchdog_, time_limit_, [this] { on_overrun("loading", false); });
  manifest_ = endpoint_->open();
} catch (const Error&) {
  throw_if_closed();
  throw;
}

void Plugin::start() {
  invoke({.handler = "init", .purpose = "init", .input = "{}"});
  throw_if_closed();
}

void Plugin::activate() {
  std::vector<DeferredCall> calls;
  if (const Lock lock(mutex_); state_ == State::Loading) {
    state_ = State::Active;
    calls.swap(deferred_);
    changed_.notify_all();
  }
  for (const auto& [method, parameters] : calls) {
    if (const Reply reply = serve(method, parameters.text, nullptr); !reply.ok) report(method, reply.text);
  }
}

bool Plugin::wait_until_active(const std::stop_token& stop) {
  Lock lock(mutex_);
  changed_.wait(lock, stop, [&]() PISO_REQUIRES(mutex_) { return state_ != State::Loading; });
  return state_ == State::Active;
}

void Plugin::retire() {
  if (const Lock lock(mutex_); state_ == State::Active) state_ = State::Retiring;
  timers_.close();
  retired_.request_stop();
}

bool Plugin::is_idle() {
  const bool has_jobs = !jobs_.is_empty();
  const Lock lock(mutex_);
  return invocations_ == 0 && !has_jobs;
}

void Plugin::wait_until_idle() {
  // A handler may start a job, and a job's end runs a handler.
  while (!is_idle() && !closed_.stop_requested()) {
    jobs_.wait_until_empty(closed_.get_token());
    Lock lock(mutex_);
    changed_.wait(lock, closed_.get_token(), [&]() PISO_REQUIRES(mutex_) { return invocations_ == 0; });
  }
}

Plugin::State Plugin::move_to_closed(const std::string& reason) {
  const Lock lock(mutex_);
  if (state_ != State::Closed) why_closed_ = reason;
  changed_.notify_all();
  return std::exchange(state_, State::Closed);
}

void Plugin::cancel_all_work() {
  timers_.close();
  retired_.request_stop();
  closed_.request_stop();
  children_.terminate_all();
}

void Plugin::begin_closing() {
  move_to_closed("it has been unloaded");
  Lock lock(mutex_);
  if (!std::exchange(may_use_owner_, false)) return;
  // Under the lock, since a second caller may go on to free the endpoint.
  if (uses_ == 0) endpoint_->hang_up();
  lock.unlock();
  cancel_all_work();
  jobs_.close();
}

void Plugin::finish_closing() {
  if (wait_until_unused(kGrace + kGrace / 2)) return free_endpoint();
  // A thread is stuck in its code, inside this process. Nothing that it uses may be freed before it wakes, and by then
  // it no longer uses the owner.
  std::thread([self = shared_from_this()] {
    self->wait_until_unused(std::nullopt);
    self->free_endpoint();
  }).detach();
}

bool Plugin::wait_until_unused(std::optional<Millis> timeout) {
  if (const Lock lock(mutex_); uses_ == 0) return true;
  std::stop_source give_up;
  const Watchdog::Watch watch(*watchdog_, timeout, [&] { give_up.request_stop(); });
  Lock lock(mutex_);
  return changed_.wait(lock, give_up.get_token(), [&]() PISO_REQUIRES(mutex_) { return uses_ == 0; });
}

void Plugin::free_endpoint() {
  timers_.join();
  jobs_.join();
  endpoint_.reset();
  children_.clear();
}

}  // namespace piso::plugins
