// The host's methods: all that a plugin can ask for. docs/plugin-api.md describes each.
#pragma once

#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "plugins/hub.hpp"

namespace piso::plugins {

struct Call {
  Hub& hub;
  Runtime& runtime;
  Plugin& plugin;
  const Json& parameters;
  std::stop_token stop;  ///< Of the invocation that the call is part of, else of the plugin.

  const Json& operator[](std::string_view key) const { return field(parameters, key); }
  std::string required(std::string_view key) const { return required_string(parameters, key); }
  std::string text(std::string_view key) const { return string_field(parameters, key); }
  /// Absolute; empty if it is not given.
  Path path(std::string_view key) const;
  /// The place of the value among `choices`; 0 if it is not given.
  std::size_t choice(std::string_view key, const std::vector<std::string>& choices) const;

  /// Adds to the registry, in the plugin's name.
  void offer(Registration registration) const;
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
  bool blocks = false;  ///< It waits, or runs handlers: the plugin's others may run meanwhile.
};

inline constexpr bool kBlocks = true;

std::span<const Method> command_methods();
std::span<const Method> host_methods();
std::span<const Method> model_methods();
std::span<const Method> session_methods();
std::span<const Method> tool_methods();
std::span<const Method> ui_methods();

const std::vector<Method>& all_methods();
const Method& find_method(std::string_view name);

/// Throws an Error that names it unless plugins may subscribe to the event.
void check_event_name(const std::string& name);
/// The name under which a renderer is registered.
std::string renderer_name(Renderable::Kind kind, std::string_view subject);
/// `cwd`, `root` and `readable` of a tool scope.
ToolScope scope_from_json(const Json& json, const Path& cwd);

}  // namespace piso::plugins
