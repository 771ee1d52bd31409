// Events, config files, timers and processes.
#include <algorithm>

#include <unistd.h>

#include "config/json_file.hpp"
#include "core/event_json.hpp"
#include "plugins/background.hpp"
#include "plugins/json_shapes.hpp"
#include "plugins/methods/methods.hpp"

namespace piso::plugins {
namespace {

Answer get_info(const Call& call) {
  constexpr std::array kModes{"interactive", "print", "json", "rpc"};
  const Workspace& workspace = call.runtime.workspace();
  return Json{{"version", version()},
              {"plugin", call.plugin.name()},
              {"agentDir", workspace.agent_dir.root.native()},
              {"cwd", workspace.cwd.native()},
              {"mode", kModes.at(static_cast<std::size_t>(call.runtime.options().mode))},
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
  check_event_name(call.required("event"));
  call.offer({.kind = Registration::Kind::Event, .name = call.text("event"), .handler = call.required("handler")});
  return {};
}

Answer listen_to_channel(const Call& call) {
  call.offer(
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

// ---- Timers

Answer set_timer(const Call& call) {
  const Millis delay = duration_field(call.parameters, "ms").value_or(Millis(1));
  const std::string handler = call.required("handler");
  const auto tick = [&plugin = call.plugin, delay, handler, input = dump_json({{"handler", handler}}),
                     repeat = bool_field(call.parameters, "repeat")](const std::stop_token& cleared) {
    for (bool due = true; due && sleep_for(delay, cleared); due = repeat) {
      plugin.try_invoke({.handler = handler, .purpose = "a timer", .input = input});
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

// ---- Processes

Captured run_on_terminal(const Call& call, Command command) {
  if (call.hub.subcommand == nullptr) throw Error("only a subcommand can give a program the terminal");
  command.new_session = false;
  Child child(command, {{STDIN_FILENO, STDIN_FILENO}, {STDOUT_FILENO, STDOUT_FILENO}, {STDERR_FILENO, STDERR_FILENO}});
  return {.exit_code = child.wait()};
}

Answer exec_program(const Call& call) {
  const Path cwd = call.path("cwd");
  const Command command{.argv = strings_field(call.parameters, "argv"),
                        .cwd = cwd.empty() ? call.runtime.workspace().cwd : cwd,
                        .environment = environment_from_json(call["env"])};
  const Captured result =
      bool_field(call.parameters, "interactive")
          ? run_on_terminal(call, command)
          : run_process(command, {.timeout = duration_field(call.parameters, "timeoutMs"), .stop = call.stop});
  return Json{{"code", result.exit_code}, {"stdout", result.out}, {"stderr", result.err}, {"killed", result.killed}};
}

Answer start_background(const Call& call) {
  return Json(
      start_background_job(call.hub, call.plugin, strings_field(call.parameters, "arguments"), call.text("handler")));
}

Answer wait_background(const Call& call) {
  const std::optional<int> code = call.plugin.jobs().wait(integer_field(call.parameters, "id"), call.stop);
  return code ? Json(*code) : Json();
}

Answer report_progress(const Call& call) {
  if (call.hub.selection.background) send_progress(to_raw(call["progress"]));
  return {};
}

constexpr Method kHostMethods[] = {
    {"get_info", get_info},
    {"log", log_line},
    {"redact_credentials", redact_credentials},
    {"reload", request_reload},
    {"shutdown", request_shutdown},
    {"report_update", report_update, kBlocks},
    {"subscribe", subscribe},
    {"listen", listen_to_channel},
    {"publish", publish, kBlocks},
    {"read_config", read_config},
    {"update_config", update_config},
    {"read_json_file", read_any_json_file},
    {"set_timer", set_timer},
    {"clear_timer", clear_timer},
    {"sleep", sleep_a_while, kBlocks},
    {"exec", exec_program, kBlocks},
    {"start_background", start_background},
    {"wait_background", wait_background, kBlocks},
    {"report_progress", report_progress},
};

}  // namespace

std::span<const Method> host_methods() { return kHostMethods; }

void check_event_name(const std::string& name) {
  static const std::vector<std::string_view> known = plugin_event_names();
  if (std::ranges::count(known, name) == 0) throw Error("there is no event \"{}\"", name);
}

}  // namespace piso::plugins
