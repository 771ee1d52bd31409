// An event goes to each handler as JSON, and apply_reply() writes the handler's answer back into the event. A *gate* is
// an event that a handler can refuse, such as `tool_call`. A gate's handler that fails, or whose answer cannot be read,
// counts as refusing: refusal_for() makes up the reply that it would have given.
#include "plugins/delivery.hpp"

#include <algorithm>
#include <tuple>

#include <unistd.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "core/event_json.hpp"
#include "core/message_json.hpp"
#include "plugins/json_shapes.hpp"

namespace piso::plugins {
namespace {

enum class Propagation { Continue, Stop };

template <typename Kind>
concept Cancellable = requires(Kind kind) { kind.cancel; };

// ---- What a reply does to its event

Propagation apply_reply(auto& /*observed*/, const Json& /*reply*/) { return Propagation::Continue; }

Propagation apply_reply(event::Input& input, const Json& reply) {
  const std::string action = string_field(reply, "action");
  input.handled = action == "handled";
  if (action == "transform") {
    input.text = string_field(reply, "text", input.text);
    if (reply.contains("images")) input.images = images_from_json(reply["images"]);
  }
  return input.handled ? Propagation::Stop : Propagation::Continue;
}

Propagation apply_reply(event::UserBash& bash, const Json& reply) {
  const Json& result = field(reply, "result");
  if (!result.is_object()) return Propagation::Continue;
  bash.result = BashExecution{.command = bash.command,
                              .output = string_field(result, "output"),
                              .exit_code = static_cast<int>(integer_field(result, "exitCode")),
                              .exclude_from_context = bash.exclude_from_context};
  return Propagation::Stop;
}

Propagation apply_reply(event::BeforeAgentStart& start, const Json& reply) {
  start.system_prompt = string_field(reply, "systemPrompt", start.system_prompt);
  for (const Json& message : field(reply, "messages")) start.messages.push_back(custom_message_from_json(message));
  if (field(reply, "message").is_object()) start.messages.push_back(custom_message_from_json(reply["message"]));
  return Propagation::Continue;
}

Propagation apply_reply(event::Context& context, const Json& reply) {
  if (field(reply, "messages").is_array()) context.messages = messages_from_json(reply["messages"]);
  return Propagation::Continue;
}

Propagation apply_reply(event::BeforeProviderRequest& request, const Json& reply) {
  if (field(reply, "payload").is_object()) request.payload = to_raw(reply["payload"]);
  return Propagation::Continue;
}

std::optional<std::string> refusal_in(const Json& reply) {
  if (!bool_field(reply, "block")) return std::nullopt;
  const std::string reason = string_field(reply, "reason");
  return reason.empty() ? "A plugin blocked this call." : reason;
}

/// The launchers of several plugins nest, with the first outermost.
Propagation apply_reply(event::ToolLaunchGate& gate, const Json& reply) {
  gate.refusal = refusal_in(reply);
  if (gate.refusal) return Propagation::Stop;
  const Json& given = field(reply, "launcher");
  Launcher& launcher = gate.launcher;
  if (given.is_null()) return Propagation::Continue;
  if (strings_field(given, "argv").empty()) throw Error("a launcher needs an argv");
  std::ranges::move(strings_field(given, "argv"), std::back_inserter(launcher.argv));
  std::ranges::move(strings_field(given, "unsetVariables"), std::back_inserter(launcher.unset_variables));
  std::ranges::move(strings_field(given, "signs"), std::back_inserter(launcher.signs));
  launcher.temp_folder = string_field(given, "tempFolder", launcher.temp_folder);
  if (const std::string note = string_field(given, "note"); !note.empty()) {
    launcher.note += launcher.note.empty() ? note : ' ' + note;
  }
  return Propagation::Continue;
}

Propagation apply_reply(event::ToolCallGate& gate, const Json& reply) {
  gate.refusal = refusal_in(reply);
  if (gate.refusal) return Propagation::Stop;
  if (field(reply, "input").is_object()) gate.call.arguments = to_raw(reply["input"]);
  return Propagation::Continue;
}

Propagation apply_reply(event::ToolResultHook& hook, const Json& reply) {
  if (reply.contains("content")) hook.result.content = content_from_json(reply["content"]);
  if (reply.contains("details")) hook.result.details = to_raw(reply["details"]);
  hook.result.is_error = bool_field(reply, "isError", hook.result.is_error);
  return Propagation::Continue;
}

Propagation apply_reply(event::ResourcesDiscover& resources, const Json& reply) {
  for (std::string& path : strings_field(reply, "skillPaths")) resources.skill_paths.push_back(std::move(path));
  for (std::string& path : strings_field(reply, "promptPaths")) resources.prompt_paths.push_back(std::move(path));
  return Propagation::Continue;
}

Propagation apply_reply(event::SessionBeforeCompact& compact, const Json& reply) {
  const Json& given = field(reply, "compaction");
  if (!given.is_object()) return Propagation::Continue;
  compact.compaction = {.summary = required_string(given, "summary"),
                        .first_kept_entry_id = string_field(given, "firstKeptEntryId", compact.first_kept_entry_id),
                        .tokens_before = compact.tokens_before,
                        .details = to_raw(field(given, "details"))};
  return Propagation::Continue;
}

Propagation apply_reply(event::SessionBeforeTree& tree, const Json& reply) {
  if (field(reply, "summary").is_object()) tree.summary = required_string(reply["summary"], "summary");
  return Propagation::Continue;
}

template <typename Kind>
Propagation take_reply(Kind& kind, const Json& reply) {
  if constexpr (Cancellable<Kind>) {
    kind.cancel = bool_field(reply, "cancel");
    if (kind.cancel) return Propagation::Stop;
  }
  return apply_reply(kind, reply);
}

/// Returns the reply that stands in for that of a failed handler, or null if the event just goes on without it.
Json refusal_for(const Event& event, const Registration& handler, const std::string& reason) {
  if (std::holds_alternative<event::ToolCallGate>(event) || std::holds_alternative<event::ToolLaunchGate>(event)) {
    return {{"block", true}, {"reason", reason}};
  }
  if (std::holds_alternative<event::UserBash>(event)) return {{"result", {{"output", reason}, {"exitCode", 1}}}};
  if (std::visit([]<typename Kind>(const Kind&) { return Cancellable<Kind>; }, event)) return {{"cancel", true}};
  if (!handler.fails_closed) return {};
  if (std::holds_alternative<event::Input>(event)) return {{"action", "handled"}};
  return {{"content", reason}, {"details", nullptr}, {"isError", true}};
}

/// Without `block` or `cancel`, a field that piso cannot read may be meant as a refusal, so this throws for it.
void check_gate_reply(const Json& reply) {
  using Type = Json::value_t;
  static constexpr std::pair<std::string_view, Type> kFields[] = {
      {"reason", Type::string},  {"input", Type::object},  {"terminate", Type::boolean}, {"compaction", Type::object},
      {"summary", Type::object}, {"result", Type::object}, {"launcher", Type::object}};
  if (reply.is_null() || field(reply, "block").is_boolean() || field(reply, "cancel").is_boolean()) return;
  if (!reply.is_object()) throw Error("a gate's reply must be an object or null");
  for (const auto& member : reply.items()) {
    const std::pair<std::string_view, Type> given(member.key(), member.value().type());
    if (given.second == Type::null || std::ranges::count(kFields, given) > 0) continue;
    throw Error("piso cannot read \"{}\" in a gate's reply", one_line(member.key(), 40));
  }
}

/// One event on its way through its handlers.
class EventDelivery {
 public:
  EventDelivery(const Hub& hub, Event& event, const std::stop_token& stop) : hub_(hub), event_(event), stop_(stop) {}

  Propagation run(const Registration& handler) {
    Plugin& plugin = *handler.plugin;
    const Json stand_in = refusal_for(event_, handler, "");
    if (stand_in.is_null() && !plugin.is_up()) return Propagation::Continue;
    try {
      if (json_.empty()) json_ = dump_json(to_json(event_));
      const Json reply =
          plugin.invoke({.handler = handler.handler, .purpose = handler.name, .input = json_, .stop = stop_});
      if (stand_in.is_null() || handler.fails_closed) return take(reply);
      check_gate_reply(reply);
      // The words for no differ between the gates, and any of them means no.
      const bool refuses = bool_field(reply, "block") || bool_field(reply, "cancel");
      return take(refuses ? refusal_for(event_, handler, string_field(reply, "reason")) : reply);
    } catch (const std::exception& error) {
      const bool is_known = dynamic_cast<const PluginDown*>(&error) != nullptr;
      // These refusals have no text of their own, so the user is told their cause every time.
      const bool is_silent = stand_in.contains("cancel") || stand_in.contains("action");
      if (!is_known || is_silent) hub_.report(plugin, handler.name, error.what());
      return take(refusal_for(
          event_, handler,
          fmt::format("Refused, because the plugin {}, which checks this, failed: {}", plugin.name(), error.what())));
    }
  }

 private:
  Propagation take(const Json& reply) {
    if (!reply.is_object()) return Propagation::Continue;
    json_.clear();
    return std::visit([&](auto& kind) { return take_reply(kind, reply); }, event_);
  }

  const Hub& hub_;
  Event& event_;
  const std::stop_token& stop_;
  std::string json_;  ///< The serialised event. A reply clears it, since that may have changed the event.
};

void print_trace(const Hub& hub, const std::string& line) {
  if (hub.runtime.options().mode == Mode::Interactive && isatty(STDERR_FILENO) != 0) {
    hub.runtime.ui()->notify(line, Severity::Info);
  } else {
    std::ignore = write_all(STDERR_FILENO, line + '\n');
  }
}

}  // namespace

void deliver_event(const Hub& hub, const Registrations& handlers, Event& event, const std::stop_token& stop) {
  const bool tracing = hub.selection.trace_events;
  std::string times;
  EventDelivery delivery(hub, event, stop);
  for (const RegistrationPtr& handler : handlers) {
    const auto started = SteadyClock::now();
    const Propagation propagation = delivery.run(*handler);
    if (tracing) {
      const std::chrono::duration<double, std::milli> time = SteadyClock::now() - started;
      times += fmt::format("{} {} {:.3f} ms", times.empty() ? ':' : ',', handler->plugin->name(), time.count());
    }
    if (propagation == Propagation::Stop) break;
  }
  if (tracing) print_trace(hub, fmt::format("event {}{}", piso::name_of(event), times));
}

}  // namespace piso::plugins
