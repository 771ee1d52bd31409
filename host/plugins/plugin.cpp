#include "plugins/plugin.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "base/utility.hpp"
#include "plugins/boundary/crash_notice.hpp"
#include "plugins/boundary/helper_process.hpp"
#include "plugins/boundary/library.hpp"
#include "plugins/hub.hpp"
#include "plugins/methods/methods.hpp"

namespace piso::plugins {
namespace {

/// How long a handler may go on once it has been cancelled.
constexpr Millis kGrace{2000};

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

}  // namespace

/// Keeps the endpoint from being destroyed.
class Plugin::Use {
 public:
  explicit Use(Plugin& plugin) : plugin_(plugin) {
    const std::lock_guard lock(plugin_.mutex_);
    if (!plugin_.why_down_.empty()) throw PluginDown("{}", plugin_.why_down_);
    ++plugin_.uses_;
  }
  Use(const Use&) = delete;
  Use& operator=(const Use&) = delete;
  ~Use() {
    const std::lock_guard lock(plugin_.mutex_);
    if (--plugin_.uses_ == 0) plugin_.changed_.notify_all();
  }

 private:
  Plugin& plugin_;
};

/// The right to run the plugin's code.
class Plugin::Turn {
 public:
  Turn(Plugin& plugin, const std::stop_token& stop) : plugin_(plugin) {
    std::unique_lock lock(plugin_.mutex_);
    const auto is_free = [&] { return !plugin_.turn_taken_; };
    // What follows an abort, such as `agent_end`, still deserves a short wait.
    if (!plugin_.changed_.wait(lock, stop, is_free) && !plugin_.changed_.wait_for(lock, kGrace, is_free)) {
      throw Error("it was busy with another handler");
    }
    if (!plugin_.why_down_.empty()) throw PluginDown("{}", plugin_.why_down_);
    plugin_.turn_taken_ = true;
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { give_up(); }

  void give_up() {
    const std::lock_guard lock(plugin_.mutex_);
    plugin_.turn_taken_ = false;
    plugin_.changed_.notify_all();
  }

  void take_back() {
    std::unique_lock lock(plugin_.mutex_);
    plugin_.changed_.wait(lock, [&] { return !plugin_.turn_taken_; });
    plugin_.turn_taken_ = true;
  }

 private:
  Plugin& plugin_;
};

/// Where an invocation's `report_update` goes. Any thread may report, even as the invocation ends.
class Plugin::Updates {
 public:
  explicit Updates(std::function<void(const Json&)> listener) : listener_(std::move(listener)) {}

  void forward(const Json& update) {
    const std::lock_guard lock(mutex_);
    if (listener_) listener_(update);
  }

  void end() {
    const std::lock_guard lock(mutex_);
    listener_ = nullptr;
  }

 private:
  std::mutex mutex_;
  std::function<void(const Json&)> listener_;
};

struct Plugin::Running {
  Turn& turn;
  Watchdog::Watch& watch;
  std::stop_token stop;
};

Plugin::Plugin(Hub& hub, PluginSource source, const Path& binary, Placement placement)
    : hub_(hub), source_(std::move(source)), placement_(placement) {
  if (const Millis limit = hub.runtime.settings()->plugin_timeout; limit > Millis(0)) time_limit_ = limit;
  Caller caller = [this](auto method, auto parameters) { return serve(method, parameters, nullptr); };
  if (placement == Placement::Helper) {
    endpoint_ = std::make_unique<HelperProcess>(
        hub.runtime.tree().helper("piso-plugin-helper"), binary,
        HelperProcess::Listeners{.call = std::move(caller),
                                 .output = [this](std::string_view line) { hub_.log(*this, line); },
                                 .ended = [this](const std::string& how) { fail("it " + how, "its helper"); }});
  } else {
    name_crashing_plugins();
    const auto loading = placement == Placement::InPlace ? Library::Loading::InPlace : Library::Loading::PrivateCopy;
    endpoint_ = std::make_unique<Library>(binary, loading, std::move(caller));
  }
}

void Plugin::start() {
  try {
    const Watchdog::Watch watch(hub_.watchdog, time_limit_, [this] { on_overrun("loading", false); });
    manifest_ = endpoint_->open();
  } catch (const Error&) {
    throw_if_down();
    throw;
  }
  invoke({.handler = "init", .purpose = "init", .input = "{}"});
  started_ = true;
  throw_if_down();
}

Json Plugin::invoke(const Invocation& invocation) {
  const Use use(*this);
  const std::uint64_t id = ++last_id_;
  std::stop_source cancelled;
  const std::stop_callback with_caller(invocation.stop, [&] { cancelled.request_stop(); });
  const std::stop_callback with_plugin(life_.get_token(), [&] { cancelled.request_stop(); });

  std::shared_ptr<Updates> updates;
  if (invocation.on_update) {
    const std::lock_guard lock(mutex_);
    updates = updates_[id] = std::make_shared<Updates>(invocation.on_update);
  }
  const ScopeExit end_updates([&] {
    if (!updates) return;
    updates->end();
    const std::lock_guard lock(mutex_);
    updates_.erase(id);
  });

  Turn turn(*this, cancelled.get_token());
  const auto overrun = [&] {
    on_overrun(invocation.purpose, cancelled.stop_requested());
    cancelled.request_stop();
  };
  Watchdog::Watch watch(hub_.watchdog, invocation.may_take_long ? std::nullopt : time_limit_, std::cref(overrun));
  const std::stop_callback on_cancel(cancelled.get_token(), [&] {
    endpoint_->cancel(id);
    watch.shorten_to(kGrace);
  });
  Running running{turn, watch, cancelled.get_token()};
  try {
    return parse_reply(endpoint_->invoke(id, invocation.handler, invocation.input, [&](auto method, auto parameters) {
      return serve(method, parameters, &running);
    }));
  } catch (const Error&) {
    throw_if_down();
    throw;
  }
}

std::optional<Json> Plugin::try_invoke(const Invocation& invocation) {
  try {
    return invoke(invocation);
  } catch (const PluginDown&) {
    return std::nullopt;
  } catch (const std::exception& error) {
    hub_.report(*this, invocation.purpose, error.what());
    return std::nullopt;
  }
}

Reply Plugin::serve(std::string_view method_name, std::string_view parameters, Running* running) {
  try {
    const Use use(*this);
    const Method& method = find_method(method_name);
    const bool yields = running != nullptr && method.blocks;
    if (running != nullptr) running->watch.pause();
    if (yields) running->turn.give_up();
    const ScopeExit go_on([&] {
      if (yields) running->turn.take_back();
      if (running != nullptr) running->watch.resume();
    });
    const Json json = parameters.empty() ? Json::object() : parse_plugin_json(parameters);
    if (!json.is_object()) throw Error("the parameters must be an object");
    return {true, method.run({hub_, hub_.runtime, *this, json, running ? running->stop : life_.get_token()}).json};
  } catch (const std::exception& error) {
    return {false, error.what()};
  }
}

void Plugin::forward_update(std::uint64_t invocation, const Json& update) {
  std::unique_lock lock(mutex_);
  const auto found = updates_.find(invocation);
  if (found == updates_.end()) throw Error("invocation {} has ended, or takes no updates", invocation);
  const std::shared_ptr<Updates> updates = found->second;
  lock.unlock();
  updates->forward(update);
}

void Plugin::on_overrun(std::string_view purpose, bool was_cancelled) {
  const std::string symptom = was_cancelled
                                  ? fmt::format("it is stuck in {} and ignores the request to stop", purpose)
                                  : fmt::format("it is stuck in {} for more than {} ms", purpose, time_limit_->count());
  if (placement_ == Placement::Helper) {
    fail(symptom, purpose);
    endpoint_->kill();
  } else {
    hub_.report(*this, purpose, symptom + "; it runs inside piso, which can only wait for it");
  }
}

void Plugin::fail(const std::string& reason, std::string_view purpose) {
  const bool started = started_;
  const std::string message = started ? reason + "; /reload restarts it" : reason;
  if (!go_down(message)) return;
  if (started) hub_.report(*this, purpose, message);
  timers_.close();
  life_.request_stop();
}

bool Plugin::go_down(const std::string& reason) {
  const std::lock_guard lock(mutex_);
  if (!why_down_.empty()) return false;
  why_down_ = reason;
  return true;
}

void Plugin::throw_if_down() {
  const std::lock_guard lock(mutex_);
  if (!why_down_.empty()) throw PluginDown("{}", why_down_);
}

bool Plugin::is_idle() {
  const bool has_jobs = !jobs_.is_empty();
  const std::lock_guard lock(mutex_);
  return uses_ == 0 && !has_jobs;
}

void Plugin::begin_closing() {
  go_down("it has been unloaded");
  life_.request_stop();
  timers_.close();
  jobs_.close();
  if (is_idle()) endpoint_->hang_up();
}

void Plugin::finish_closing() {
  std::unique_lock lock(mutex_);
  if (!changed_.wait_for(lock, kGrace + kGrace / 2, [&] { return uses_ == 0; })) {
    // A thread is stuck in its code, inside this process. Nothing that it uses may be freed.
    std::thread([self = shared_from_this()] { wait_for_stop({}); }).detach();
    return;
  }
  lock.unlock();
  timers_.join();
  jobs_.join();
  endpoint_.reset();
}

}  // namespace piso::plugins
