// One instance of a plugin, wherever its code runs.
//
//   Loading --activate()--> Active --retire()--> Retiring --begin_closing()--> Closed
//
// A crash, a handler that is stuck, and the end of piso lead to Closed from any state. abi.h says what the plugin may
// do in each.
//
// An invocation holds three things while it runs. A Use keeps the endpoint from being destroyed. The HandlerLock keeps
// the plugin's other handlers out; it is released during a host method that blocks, and when the handler asks for that.
// A Watch notices if the handler takes too long or ignores its cancellation; it pauses during every host method.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/mutex.hpp"
#include "plugins/boundary/endpoint.hpp"
#include "plugins/discovery.hpp"
#include "plugins/handler_lock.hpp"
#include "plugins/piped_process.hpp"
#include "plugins/tasks.hpp"
#include "plugins/watchdog.hpp"

namespace piso::plugins {

class Plugin;

/// The plugin has crashed, is stuck or has been unloaded, and the user has been told.
class PluginDown : public Error {
  using Error::Error;
};

struct Invocation {
  std::string_view handler;
  std::string_view purpose;  ///< For messages: `turn_end`, `the tool todo`.
  std::string_view input;    ///< JSON
  std::stop_token stop;
  HandlerRole role = HandlerRole::Event;
  std::function<void(const Json&)> on_update;  ///< Hears `report_update`.
};

enum class MethodKind {
  Immediate,
  Blocks,   ///< It waits, or runs handlers, so the plugin's other handlers may run meanwhile.
  Changes,  ///< It changes something outside the registry, so while the plugin loads it is put off.
  ChangesAndBlocks,
};

/// Where a call of a host method comes from.
struct CallOrigin {
  std::stop_token stop;  ///< Of the invocation that the call is part of, else of the plugin.
  bool may_change_session = false;
};

/// What a plugin needs of the host. It must live until finish_closing() has returned.
class PluginOwner {
 public:
  virtual ~PluginOwner() = default;

  /// Throws an Error if there is no such method.
  virtual MethodKind kind_of(std::string_view method) const = 0;
  /// Returns the result as JSON. An empty string stands for null.
  virtual std::string run_method(Plugin& plugin, std::string_view method, const Json& parameters,
                                 const CallOrigin& origin) = 0;
  /// Tells the user that a plugin failed in `purpose`.
  virtual void report(const Plugin& plugin, std::string_view purpose, std::string_view problem) const = 0;
  virtual void log(const Plugin& plugin, std::string_view line) const = 0;
};

/// A dialog or component that a plugin is showing.
struct OpenDialog {
  std::string id;
  std::stop_source dismissal;
  std::function<void()> request_render;  ///< Empty for a plain dialog.
};

/// Thread-safe.
class Plugin : public std::enable_shared_from_this<Plugin> {
 public:
  enum class State { Loading, Active, Retiring, Closed };
  using MakeEndpoint = std::function<std::unique_ptr<Endpoint>(EndpointListeners)>;

  /// How long a handler may go on once it has been cancelled.
  static constexpr Millis kGrace{2000};

  Plugin(PluginOwner& owner, std::shared_ptr<Watchdog> watchdog, PluginSource source, std::optional<Millis> time_limit,
         const MakeEndpoint& make_endpoint);

  const PluginSource& source() const { return source_; }
  const std::string& name() const { return source_.name; }
  const Manifest& manifest() const { return manifest_; }
  State state() const;
  bool is_up() const { return state() != State::Closed; }

  // What it has started. All of it ends with the plugin.
  Tasks& timers() { return timers_; }
  Tasks& jobs() { return jobs_; }
  PipedProcesses& children() { return children_; }
  Guarded<std::list<OpenDialog>>& dialogs() { return dialogs_; }

  /// Runs a handler and returns its reply. Throws an Error with the handler's own message if it fails, or PluginDown.
  Json invoke(const Invocation& invocation);
  /// The same, but a failure is reported to the user and gives no value.
  std::optional<Json> try_invoke(const Invocation& invocation);
  void forward_update(std::uint64_t invocation, const Json& update);

  // ---- Its states, in order

  /// Loads its code. Throws NotAPlugin, or another Error.
  void open();
  /// Runs "init". Throws an Error if that fails.
  void start();
  /// Makes the changes that it asked for while it was loading.
  void activate();
  /// Waits while it loads. Returns whether it is active then, which it is not if `stop` came first.
  bool wait_until_active(const std::stop_token& stop);
  /// A stop is requested on this token once the plugin is no longer active.
  std::stop_token retirement() const { return retired_.get_token(); }
  void retire();
  /// Whether no handler or background job is under way.
  bool is_idle();
  /// Waits until it is idle or closed.
  void wait_until_idle();
  /// Cancels what runs and refuses what comes. Then finish_closing() must follow, on none of the plugin's threads.
  void begin_closing();
  void finish_closing();

 private:
  class Use;
  class UpdateSink;
  class RunningHandler;
  struct DeferredCall {
    std::string method;
    RawJson parameters;
  };

  void acquire_lock(HandlerRole role, const std::stop_token& cancelled);
  Reply serve(std::string_view method, std::string_view parameters, RunningHandler* running);
  std::string run_method(std::string_view method, std::string_view parameters, RunningHandler* running);
  bool defer_while_loading(std::string_view method, const Json& parameters);

  void on_overrun(std::string_view purpose, bool was_cancelled);
  void fail(const std::string& reason, std::string_view purpose);
  void report(std::string_view purpose, std::string_view problem);
  /// Returns the state that it was in.
  State move_to_closed(const std::string& reason);
  void cancel_all_work();
  bool wait_until_unused(std::optional<Millis> timeout);
  void free_endpoint();
  void throw_if_closed() const;

  PluginOwner& owner_;
  const std::shared_ptr<Watchdog> watchdog_;  ///< Shared, since a handler that is stuck may outlive the owner.
  const PluginSource source_;
  const std::optional<Millis> time_limit_;
  Manifest manifest_;
  std::atomic<std::uint64_t> last_id_ = 0;
  std::stop_source retired_;
  std::stop_source closed_;
  HandlerLock handler_lock_;
  Guarded<std::map<std::uint64_t, std::shared_ptr<UpdateSink>>> updates_;

  mutable Mutex mutex_;
  std::condition_variable_any changed_;
  State state_ PISO_GUARDED_BY(mutex_) = State::Loading;
  std::string why_closed_ PISO_GUARDED_BY(mutex_);
  bool may_use_owner_ PISO_GUARDED_BY(mutex_) = true;
  int uses_ PISO_GUARDED_BY(mutex_) = 0;
  int invocations_ PISO_GUARDED_BY(mutex_) = 0;  ///< Those of the uses that are handlers.
  std::vector<DeferredCall> deferred_ PISO_GUARDED_BY(mutex_);

  Guarded<std::list<OpenDialog>> dialogs_;
  PipedProcesses children_;
  Tasks timers_;
  Tasks jobs_;
  std::unique_ptr<Endpoint> endpoint_;
};

using PluginPtr = std::shared_ptr<Plugin>;

}  // namespace piso::plugins
