#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "base/json_fwd.hpp"
#include "plugins/boundary/endpoint.hpp"
#include "plugins/discovery.hpp"
#include "plugins/tasks.hpp"
#include "plugins/watchdog.hpp"

namespace piso::plugins {

class Hub;

/// The plugin has crashed, was found stuck or has been unloaded. The user knows already.
class PluginDown : public Error {
  using Error::Error;
};

struct Invocation {
  std::string_view handler;
  std::string_view purpose;  ///< For messages: `turn_end`, `the tool todo`.
  std::string_view input;    ///< JSON
  std::stop_token stop;
  bool may_take_long = false;                  ///< Tools and commands have no time limit until they are cancelled.
  std::function<void(const Json&)> on_update;  ///< Hears `report_update`.
};

/// One instance of a plugin. It keeps the ABI's promises: one handler runs at a time, others may run while it is in a
/// method that blocks, and none runs for ever. Thread-safe.
class Plugin : public std::enable_shared_from_this<Plugin> {
 public:
  enum class Placement { InPlace, InProcess, Helper };

  /// `binary` is the source's file, or what was compiled from it.
  Plugin(Hub& hub, PluginSource source, const Path& binary, Placement placement);

  const PluginSource& source() const { return source_; }
  const std::string& name() const { return source_.name; }
  const Manifest& manifest() const { return manifest_; }
  bool is_up() const { return !life_.stop_requested(); }
  Tasks& timers() { return timers_; }
  Tasks& jobs() { return jobs_; }

  /// Loads it and runs "init". Throws a Refusal, or another Error.
  void start();

  /// Throws the handler's own message, or PluginDown.
  Json invoke(const Invocation& invocation);
  /// The same, but a failure is reported to the user and gives no value.
  std::optional<Json> try_invoke(const Invocation& invocation);
  void forward_update(std::uint64_t invocation, const Json& update);

  /// Whether no handler, call or background job is under way.
  bool is_idle();
  /// Cancels what runs and refuses what comes. Then finish_closing() must follow, on none of the plugin's threads.
  void begin_closing();
  void finish_closing();

 private:
  class Use;
  class Turn;
  class Updates;
  struct Running;

  Reply serve(std::string_view method, std::string_view parameters, Running* running);
  void on_overrun(std::string_view purpose, bool was_cancelled);
  /// Takes the plugin out of service, once.
  void fail(const std::string& reason, std::string_view purpose);
  bool go_down(const std::string& reason);
  void throw_if_down();

  Hub& hub_;
  PluginSource source_;
  Placement placement_;
  std::optional<Millis> time_limit_;
  Manifest manifest_;
  std::atomic<bool> started_ = false;
  std::atomic<std::uint64_t> last_id_ = 0;
  std::stop_source life_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::string why_down_;
  int uses_ = 0;
  bool turn_taken_ = false;
  std::map<std::uint64_t, std::shared_ptr<Updates>> updates_;

  Tasks timers_;
  Tasks jobs_;
  std::unique_ptr<Endpoint> endpoint_;
};

using PluginPtr = std::shared_ptr<Plugin>;

}  // namespace piso::plugins
