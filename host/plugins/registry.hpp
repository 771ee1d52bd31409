#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.hpp"
#include "core/tool.hpp"
#include "plugins/plugin.hpp"

namespace piso::plugins {

/// Something that a plugin has added to the host.
struct Registration {
  enum class Kind {
    // Any number of handlers may share a name.
    Event,
    Channel,
    MockResponder,
    // A plugin has one under each name.
    PromptSection,
    Status,
    Widget,
    // Of those that share a name, the one from the plugin that loaded last counts.
    Tool,
    Command,
    Shortcut,
    Flag,
    Subcommand,
    Renderer,
    Provider,
  };

  Kind kind;
  std::string name;
  PluginPtr plugin;
  std::string handler;
  std::string text;  ///< A description, or a prompt section's content.
  RawJson spec;      ///< For flags and subcommands: all that was given.
  ToolPtr tool;
};

using RegistrationPtr = std::shared_ptr<const Registration>;
using Registrations = std::vector<RegistrationPtr>;

std::string_view name_of(Registration::Kind kind);

/// What every plugin has registered. Lookups see only the active plugins, in load order. Thread-safe.
class Registry {
 public:
  using Kind = Registration::Kind;

  void add(Registration registration);
  /// False if there is none.
  bool remove(const Plugin& plugin, Kind kind, std::string_view name);
  void forget(const Plugin& plugin);

  /// Swaps all plugins at once, so that no event ever passes without its gates.
  void activate(std::vector<PluginPtr> plugins);
  std::vector<PluginPtr> active() const;

  bool has(Kind kind, std::string_view name) const;
  Registrations named(Kind kind, std::string_view name) const;
  /// The one that counts, or null.
  RegistrationPtr find(Kind kind, std::string_view name) const;
  /// Without those that a later plugin overrides.
  Registrations all(Kind kind) const;
  Registrations of(const Plugin& plugin) const;

  /// A line for each override that has not been told yet.
  std::vector<std::string> take_conflicts();

 private:
  void index();

  mutable std::mutex mutex_;
  std::map<const Plugin*, Registrations> by_plugin_;
  std::vector<PluginPtr> active_;
  std::map<Kind, Registrations> visible_;
  std::map<std::string, bool> conflicts_;  ///< With whether it has been told.
};

}  // namespace piso::plugins
