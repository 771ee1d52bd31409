#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "piso/commands.hpp"
#include "piso/events.hpp"
#include "piso/models.hpp"
#include "piso/network.hpp"
#include "piso/processes.hpp"
#include "piso/session.hpp"
#include "piso/tools.hpp"
#include "piso/ui.hpp"

namespace piso::sdk {

struct HostInfo {
  std::string version;
  std::string plugin;  ///< This plugin's name.
  std::string agent_dir;
  std::string cwd;
  std::string mode;  ///< interactive, print, json or rpc; known once every plugin has loaded.
  bool has_ui = false;
  bool project_trusted = false;
  bool background = false;  ///< This process is a background job.
  bool can_confine_shell = false;
};

struct Config {
  Json values;  ///< The file's fields over the defaults.
  std::string path;
  bool broken = false;  ///< The file cannot be used, so `values` are the defaults. The user has been told.

  Json operator[](std::string_view key) const { return values[key]; }
};

/// piso, as a plugin sees it. A cheap handle: keep a copy, of it or of any of its parts.
///
/// One handler of a plugin runs at a time, so its state needs no lock. But while a handler is in a method that
/// "blocks", or in unlocked(), others may run.
class Host : public detail::Api {
 public:
  using Api::Api;

  Session session() const { return Session(connection()); }
  Tools tools() const { return Tools(connection()); }
  Commands commands() const { return Commands(connection()); }
  Models models() const { return Models(connection()); }
  Processes processes() const { return Processes(connection()); }
  NetworkApi network() const { return NetworkApi(connection()); }
  Ui ui() const { return Ui(connection()); }

  /// `host.on<event::TurnEnd>([](event::TurnEnd& turn) { ... });`
  template <typename Kind, typename Function>
  void on(Function function) const {
    subscribe(Subscription::to<Kind>(std::move(function)));
  }
  /// Subscribes to an event by its name. The function takes an `Event&`.
  template <typename Function>
  void on(std::string_view event, Function function) const {
    subscribe(Subscription::to<Event>(std::move(function), event));
  }

  /// Like on(), for a handler of `ToolResult` or `Input` that keeps something from the model. If the handler fails or
  /// the plugin has died, the result or the prompt is withheld.
  template <typename Kind, typename Function>
  void guard(Function function) const {
    call_with("subscribe", {{"event", Kind::kName}, {"failClosed", true}},
              Subscription::to<Kind>(std::move(function)).handler);
  }

  /// Runs slow work of the plugin's own while its other handlers go on, and returns its result. The work must not touch
  /// state that they use, and should watch its `stop` token.
  template <typename Work>
  decltype(auto) unlocked(Work&& work) const {
    const detail::ReleasedLock released(connection());
    return std::forward<Work>(work)();
  }

  HostInfo info() const {
    const Json json = call("get_info");
    return {json["version"].string(),
            json["plugin"].string(),
            json["agentDir"].string(),
            json["cwd"].string(),
            json["mode"].string(),
            json["hasUI"].boolean(),
            json["projectTrusted"].boolean(),
            json["background"].boolean(),
            json["canConfineShell"].boolean()};
  }

  /// Reads `<agent-dir>/NAME.json`, and writes `defaults` there if it is missing. A file that cannot be read or breaks
  /// `schema` gives one warning and is left alone. Without a schema, each field must have the type of its default.
  Config config(std::string_view name, const Json& defaults, const Json& schema = {}) const {
    const Json json = call("read_config", {{"name", name}, {"defaults", defaults}, {"schema", schema}});
    return {json["values"], json["path"].string(), json["broken"].boolean()};
  }
  /// Merges `changes` into `<agent-dir>/NAME.json`, atomically; null removes a key. Throws if the file is broken.
  void update_config(std::string_view name, const Json& changes) const {
    call("update_config", {{"name", name}, {"changes", changes}});
  }
  /// Any JSON file that people edit, read as leniently as piso's own. Null if it is missing; throws if it is broken.
  Json read_json_file(std::string_view path) const { return call("read_json_file", {{"path", path}}); }

  enum class Readers { Anyone, Owner };
  /// Blocks. Sets the value under these nested keys of a JSON file, atomically and under pi's lock; null removes it.
  /// `readers` applies if the file has to be made.
  void set_json_value(std::string_view path, const std::vector<std::string>& keys, const Json& value,
                      Readers readers = Readers::Anyone) const {
    call("set_json_value", {{"path", path}, {"keys", keys}, {"value", value}, {"private", readers == Readers::Owner}});
  }
  /// Blocks. Replaces `$VARIABLE`s, or runs a `!command`, as for a key in models.json. `name` is for messages.
  std::string resolve_secret(std::string_view name, std::string_view expression) const {
    return call("resolve_secret", {{"name", name}, {"expression", expression}}).string();
  }

  // Each returns the timer's id. Timers do not keep piso running.
  std::int64_t after(std::chrono::milliseconds delay, std::function<void()> action) const {
    return set_timer(delay, false, std::move(action));
  }
  std::int64_t every(std::chrono::milliseconds period, std::function<void()> action) const {
    return set_timer(period, true, std::move(action));
  }
  /// Throws if the timer has fired or was cleared.
  void clear_timer(std::int64_t id) const {
    call("clear_timer", {{"id", id}});
    connection().remove_timer(id);
  }
  /// Blocks. False if the handler was cancelled meanwhile.
  bool sleep(std::chrono::milliseconds duration) const { return call("sleep", {{"ms", duration.count()}}).boolean(); }

  /// Events between plugins. Publishing blocks until every listener has run.
  void publish(std::string_view channel, const Json& data) const {
    call("publish", {{"channel", channel}, {"data", data}});
  }
  void listen(std::string_view channel, std::function<void(const Json&)> hear) const {
    call_with("listen", {{"channel", channel}}, [hear = std::move(hear)](const detail::Invocation& news) {
      hear(news.input["data"]);
      return Json();
    });
  }

  /// The text with `[redacted]` in the place of every key, token and secret header that piso itself holds.
  std::string redact_credentials(std::string_view text) const {
    return call("redact_credentials", {{"text", text}}).string();
  }

  void log(std::string_view line) const { call("log", {{"text", line}}); }
  /// Asks for a reload, which takes place once the turn under way has ended.
  void reload() const { call("reload"); }
  /// Asks piso to exit, which it does once the session is idle.
  void shutdown() const { call("shutdown"); }

 private:
  void subscribe(Subscription subscription) const {
    call_with("subscribe", {{"event", subscription.event}}, std::move(subscription.handler));
  }

  std::int64_t set_timer(std::chrono::milliseconds delay, bool repeat, std::function<void()> action) const {
    const auto fire = [&connection = connection(), repeat, action = std::move(action)](const detail::Invocation& tick) {
      if (!repeat) connection.remove(tick.input["handler"].string());
      action();
      return Json();
    };
    const std::string handler = connection().add(fire);
    const std::int64_t id =
        call("set_timer", {{"ms", delay.count()}, {"repeat", repeat}, {"handler", handler}}).integer();
    connection().tie_to_timer(handler, id);
    return id;
  }
};

}  // namespace piso::sdk
