// The host's methods: all that a plugin can ask for. docs/plugin-api.md describes each.
#pragma once

#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "base/text.hpp"
#include "plugins/hub.hpp"

namespace piso::plugins {

/// One call of a host method, with typed access to its parameters.
struct Call {
  Hub& hub;
  Runtime& runtime;
  Plugin& plugin;
  const Json& parameters;
  std::stop_token stop;  ///< Of the invocation that the call is part of, else of the plugin.
  bool may_change_session = false;

  const Json& operator[](std::string_view key) const { return field(parameters, key); }
  std::string required(std::string_view key) const { return required_string(parameters, key); }
  std::string text(std::string_view key) const { return string_field(parameters, key); }
  /// Returns the parameter as an absolute path, or an empty one if it is not given.
  Path path(std::string_view key) const;
  StyledLines lines(std::string_view key) const;

  /// Returns the table's first value if the parameter is not given, and throws an Error if it is not in the table.
  template <typename Enum, std::size_t Count>
  Enum choice(std::string_view key, const EnumNames<Enum, Count>& names) const {
    const auto chosen = names.find(string_field(parameters, key, names.entries.front().second));
    if (!chosen) throw Error("{} must be one of {}", key, join(names.all(), ", "));
    return *chosen;
  }

  /// Adds to the registry, in the plugin's name.
  void add_registration(Registration registration) const;
  /// Returns false if the plugin has no such registration.
  bool remove_registration(Registration::Kind kind, std::string_view name) const;
};

struct Answer {
  Answer() = default;
  Answer(RawJson raw) : json(std::move(raw.text)) {}
  Answer(const Json& value) : json(dump_json(value)) {}

  std::string json;
};

struct Method {
  std::string_view name;
  Answer (*run)(const Call&);
  std::string_view parameters;  ///< Their names, with a space between. Any other gets a warning.
  MethodKind kind = MethodKind::Immediate;
};

inline constexpr MethodKind kBlocks = MethodKind::Blocks;
inline constexpr MethodKind kChanges = MethodKind::Changes;
inline constexpr MethodKind kChangesAndBlocks = MethodKind::ChangesAndBlocks;

std::span<const Method> command_methods();
std::span<const Method> dialog_methods();
std::span<const Method> host_methods();
std::span<const Method> model_methods();
std::span<const Method> network_methods();
std::span<const Method> process_methods();
std::span<const Method> provider_methods();
std::span<const Method> session_control_methods();
std::span<const Method> session_methods();
std::span<const Method> sign_in_methods();
std::span<const Method> tool_methods();
std::span<const Method> ui_methods();

const std::vector<Method>& all_methods();
const Method& find_method(std::string_view name);

/// Throws an Error that names it unless plugins may subscribe to the event.
void check_event_name(const std::string& name);
/// The name under which a renderer is registered.
std::string renderer_name(Renderable::Kind kind, std::string_view subject);
/// Like lines_from_json, but also warns of a colour that piso does not know.
StyledLines checked_lines(Hub& hub, const Plugin& plugin, const Json& json);
/// Reads the fields `cwd`, `root` and `readable`. Relative paths start at the argument `cwd`.
ToolScope scope_from_json(const Json& json, const Path& cwd);

}  // namespace piso::plugins
