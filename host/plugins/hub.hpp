#pragma once

#include <atomic>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "base/mutex.hpp"
#include "plugins/effects.hpp"
#include "plugins/plugin_host.hpp"
#include "plugins/registry.hpp"
#include "plugins/watchdog.hpp"
#include "runtime/runtime.hpp"
#include "session/session_reader.hpp"

namespace piso::plugins {

/// What all the plugins of a process share, and their way to the runtime. Thread-safe.
class Hub final : public PluginOwner {
 public:
  Hub(Runtime& host, PluginSelection selected) : runtime(host), selection(std::move(selected)) {}

  Runtime& runtime;
  const PluginSelection selection;
  const std::shared_ptr<Watchdog> watchdog = std::make_shared<Watchdog>();
  Registry registry;
  Effects effects{registry};
  SessionReader session_reader;
  /// The subcommand that owns stdout. Null while a frontend does.
  std::atomic<const SubcommandCall*> subcommand = nullptr;
  /// False until every plugin has loaded. Before that, no frontend listens.
  std::atomic<bool> loaded = false;

  FlagValues flags() const { return flags_.get(); }
  void set_flags(FlagValues values) { flags_.exchange(std::move(values)); }

  MethodKind kind_of(std::string_view method) const override;
  std::string run_method(Plugin& plugin, std::string_view method, const Json& parameters,
                         const CallOrigin& origin) override;
  void report(const Plugin& plugin, std::string_view purpose, std::string_view problem) const override;
  void log(const Plugin& plugin, std::string_view line) const override;

  /// Warns of a mistake that does not stop the plugin. The same warning is shown only once.
  void warn_once(const Plugin& plugin, std::string_view problem);
  /// Call it after each change to the registry.
  void registry_changed();

 private:
  Guarded<FlagValues> flags_;
  Guarded<std::set<std::string>> warnings_;
};

}  // namespace piso::plugins
