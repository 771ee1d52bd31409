// Events, config files and timers.
#include <algorithm>

#include "base/spelling.hpp"
#include "config/json_file.hpp"
#include "core/event_json.hpp"
#include "plugins/json_shapes.hpp"
#include "plugins/methods/methods.hpp"

namespace piso::plugins {
namespace {

Answer get_info(const Call& call) {
  const Workspace& workspace = call.runtime.workspace();
  return Json{{"version", version()},
              {"plugin", call.plugin.name()},
              {"agentDir", workspace.agent_dir.root.native()},
              {"cwd", workspace.cwd.native()},
              {"mode", kModeNames.name_of(call.runtime.options().mode)},
              {"hasUI", call.runtime.ui()->is_interactive()},
              {"projectTrusted", workspace.trusted},
              {"background", call.hub.selection.background},
              {"canConfineShell", can_confine_shell()}};
}

Answer log_line(const Call& call) {
  call.hub.log(call.plugin, call.required("text"));
  return {};
}

Answer redact_credentials(const Call& call) {
  return Json(call.runtime.models().redactor().redact(call.required("text")));
}

Answer request_reload(const Call& call) {
  call.runtime.request_reload();
  return {};
}

Answer request_shutdown(const Call& call) {
  call.runtime.bus().emit(event::ShutdownRequested{});
  return {};
}

Answer report_update(const Call& call) {
  call.plugin.forward_update(static_cast<std::uint64_t>(integer_field(call.parameters, "invocation")), call["update"]);
  return {};
}

// ---- Events

Answer subscribe(const Call& call) {
  const std::string name = call.required("event");
  check_event_name(name);
  const bool fails_closed = bool_field(call.parameters, "failClosed");
  if (fails_closed && name != event::ToolResultHook::kName && name != event::Input::kName) {
    throw Error("failClosed is for tool_result and input; a gate always fails closed");
  }
  call.add_registration({.kind = Registration::Kind::Event,
                         .name = name,
                         .handler = call.required("handler"),
                         .fails_closed = fails_closed});
  return {};
}

Answer listen_to_channel(const Call& call) {
  call.add_registration(
      {.kind = Registration::Kind::Channel, .name = call.required("channel"), .handler = call.required("handler")});
  return {};
}

Answer publish(const Call& call) {
  // Listeners that answer each other for ever would otherwise overflow the stack.
  constexpr int kMaxDepth = 32;
  thread_local int depth = 0;
  if (depth == kMaxDepth) throw Error("listeners have published from within each other {} times", kMaxDepth);
  const std::string channel = call.required("channel");
  const std::string news = dump_json({{"channel", channel}, {"data", call["data"]}});
  ++depth;
  for (const RegistrationPtr& listener : call.hub.registry.named(Registration::Kind::Channel, channel)) {
    listener->plugin->try_invoke({.handler = listener->handler, .purpose = channel, .input = news, .stop = call.stop});
  }
  --depth;
  return {};
}

// ---- Config files

Path config_path(const Call& call) {
  const std::string name = call.required("name");
  if (name.empty() || name.find('/') != std::string::npos) throw Error("name must be a file's name, without .json");
  return call.runtime.workspace().agent_dir / (name + ".json");
}

Answer read_config(const Call& call) {
  const Json& defaults = call["defaults"];
  if (!defaults.is_object()) throw Error("defaults must be an object");
  const Path path = config_path(call);
  const PluginConfig config = load_plugin_config(path, defaults, call["schema"], call.runtime.warn());
  return Json{{"values", from_raw(config.value)}, {"path", path.native()}, {"broken", config.broken}};
}

Answer update_config(const Call& call) {
  if (!call["changes"].is_object()) throw Error("changes must be an object");
  update_json_file(config_path(call), [&](Json& config) { config.merge_patch(call["changes"]); });
  return {};
}

Answer read_any_json_file(const Call& call) {
  return read_json_file(resolve_path(call.required("path"), call.runtime.workspace().cwd)).value_or(Json());
}

Answer set_json_value(const Call& call) {
  const std::vector<std::string> keys = strings_field(call.parameters, "keys");
  if (keys.empty()) throw Error("keys must name a place in the file");
  const Path path = resolve_path(call.required("path"), call.runtime.workspace().cwd);
  const auto change = [&](Json& file) {
    Json* parent = &file;
    for (const std::string& key : std::span(keys).first(keys.size() - 1)) {
      parent = &(*parent)[key];
      if (parent->is_null()) *parent = Json::object();
      if (!parent->is_object()) throw Error("{}: {} is not an object", path.native(), key);
    }
    if (call["value"].is_null()) {
      parent->erase(keys.back());
    } else {
      (*parent)[keys.back()] = call["value"];
    }
  };
  update_json_file(path, change, bool_field(call.parameters, "private") ? 0600 : 0666);
  return {};
}

// ---- Timers

Answer set_timer(const Call& call) {
  const Millis delay = duration_field(call.parameters, "ms").value_or(Millis(1));
  const std::string handler = call.required("handler");
  const auto tick = [&plugin = call.plugin, delay, handler, input = dump_json({{"handler", handler}}),
                     repeat = bool_field(call.parameters, "repeat")](const std::stop_token& cleared) {
    if (!plugin.wait_until_active(cleared)) return std::nullopt;
    while (sleep_for(delay, cleared)) {
      plugin.try_invoke({.handler = handler,
                         .purpose = "a timer",
                         .input = input,
                         .stop = plugin.retirement(),
                         .role = HandlerRole::Background});
      if (!repeat) break;
    }
    return std::nullopt;
  };
  return Json(call.plugin.timers().start(tick));
}

Answer clear_timer(const Call& call) {
  const Tasks::Id id = integer_field(call.parameters, "id");
  if (!call.plugin.timers().stop(id)) throw Error("timer {} has fired or was cleared", id);
  return {};
}

Answer sleep_a_while(const Call& call) {
  return Json(sleep_for(duration_field(call.parameters, "ms").value_or(Millis(0)), call.stop));
}

constexpr Method kHostMethods[] = {
    {"get_info", get_info, ""},
    {"log", log_line, "text"},
    {"redact_credentials", redact_credentials, "text"},
    {"reload", request_reload, "", kChanges},
    {"shutdown", request_shutdown, "", kChanges},
    {"report_update", report_update, "invocation update", kBlocks},
    {"subscribe", subscribe, "event handler failClosed"},
    {"listen", listen_to_channel, "channel handler"},
    {"publish", publish, "channel data", kBlocks},
    {"read_config", read_config, "name defaults schema"},
    {"update_config", update_config, "name changes"},
    {"read_json_file", read_any_json_file, "path"},
    {"set_json_value", set_json_value, "path keys value private", kBlocks},
    {"set_timer", set_timer, "ms repeat handler"},
    {"clear_timer", clear_timer, "id"},
    {"sleep", sleep_a_while, "ms", kBlocks},
};

}  // namespace

std::span<const Method> host_methods() { return kHostMethods; }

void check_event_name(const std::string& name) {
  static const std::vector<std::string_view> known = plugin_event_names();
  if (std::ranges::count(known, name) > 0) return;
  const auto meant = nearest_spelling(name, {known.begin(), known.end()});
  throw Error("there is no event \"{}\"{}", name, meant ? "; did you mean " + *meant + '?' : "");
}

}  // namespace piso::plugins
