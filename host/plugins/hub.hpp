#pragma once

#include <atomic>
#include <mutex>
#include <string_view>

#include "plugins/plugin_host.hpp"
#include "plugins/registry.hpp"
#include "plugins/watchdog.hpp"
#include "runtime/runtime.hpp"
#include "session/session_reader.hpp"

namespace piso::plugins {

/// What all the plugins of a process share. Thread-safe.
class Hub {
 public:
  Hub(Runtime& host, PluginSelection selected) : runtime(host), selection(std::move(selected)) {}

  Runtime& runtime;
  const PluginSelection selection;
  Watchdog watchdog;
  Registry registry;
  SessionReader session_reader;
  /// The subcommand that owns stdout. Null while a frontend does.
  std::atomic<const SubcommandCall*> subcommand = nullptr;
  /// False until every plugin has loaded. Before that, no frontend listens.
  std::atomic<bool> loaded = false;

  FlagValues flags() const;
  void set_flags(FlagValues values);

  /// Tells the user that a plugin failed in `purpose`.
  void report(const Plugin& plugin, std::string_view purpose, std::string_view problem) const;
  void log(const Plugin& plugin, std::string_view line) const;
  void warn_of_conflicts();

 private:
  mutable std::mutex mutex_;
  FlagValues flags_;
};

}  // namespace piso::plugins
