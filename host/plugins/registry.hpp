#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/mutex.hpp"
#include "core/tool.hpp"
#include "plugins/plugin.hpp"

namespace piso::plugins {

/// Something that a plugin has added to the host.
struct Registration {
  enum class Kind {
    Event,
    Channel,
    MockResponder,
    PromptSection,
    Status,
    Widget,
    WorkingIndicator,
    ThinkingLabel,
    Tool,
    Command,
    Completer,
    KeyFilter,
    Shortcut,
    Flag,
    Subcommand,
    Renderer,
    Provider
  };

  Kind kind;
  std::string name;
  PluginPtr plugin;
  std::string handler;
  std::string text;  ///< A description, or a prompt section's content.
  RawJson spec;      ///< For commands, flags and the like: all parameters of the registering call.
  ToolPtr tool;
  bool fails_closed = false;  ///< For events: a failure of the handler withholds what it would have seen.
  // These two are set if it changes something outside the registry. Effects calls them, and neither may call a plugin.
  std::function<void()> apply;
  std::function<void()> withdraw;
};

using RegistrationPtr = std::shared_ptr<const Registration>;
using Registrations = std::vector<RegistrationPtr>;

std::string_view name_of(Registration::Kind kind);

/// What every plugin has registered. Lookups see only the active plugins, in load order. Thread-safe.
class Registry {
 public:
  using Kind = Registration::Kind;

  void add(Registration registration);
  /// Returns false if the plugin has no such registration.
  bool remove(const Plugin& plugin, Kind kind, std::string_view name);
  void forget(const Plugin& plugin);

  /// Swaps all plugins at once, so that no event ever passes without its gates.
  void activate(std::vector<PluginPtr> plugins);
  std::vector<PluginPtr> active() const;

  bool has(Kind kind, std::string_view name) const;
  Registrations named(Kind kind, std::string_view name) const;
  /// Returns the last registration of that kind and name, or null.
  RegistrationPtr find(Kind kind, std::string_view name) const;
  /// Leaves out those that a later plugin overrides.
  Registrations all(Kind kind) const;
  /// Returns those that have `apply`, but only the last of each kind and name.
  Registrations with_effects() const;
  Registrations of(const Plugin& plugin) const;

  /// Returns a warning for each override that no earlier call has returned.
  std::vector<std::string> take_conflicts();

 private:
  void rebuild_index() PISO_REQUIRES(mutex_);

  mutable Mutex mutex_;
  std::map<const Plugin*, Registrations> by_plugin_ PISO_GUARDED_BY(mutex_);
  std::vector<PluginPtr> active_ PISO_GUARDED_BY(mutex_);
  std::map<Kind, Registrations> visible_ PISO_GUARDED_BY(mutex_);
  std::map<std::string, bool> conflicts_ PISO_GUARDED_BY(mutex_);  ///< With whether it has been told.
};

}  // namespace piso::plugins
