// Models, side calls and sub-agents.
#include "core/message_json.hpp"
#include "core/tokens.hpp"
#include "plugins/adapters.hpp"
#include "plugins/delivery.hpp"
#include "plugins/json_shapes.hpp"
#include "plugins/methods/methods.hpp"
#include "runtime/side_conversation.hpp"

namespace piso::plugins {
namespace {

Answer get_model(const Call& call) {
  const std::optional<ModelInfo> model = call.runtime.models().current();
  return model ? to_json(*model) : Json();
}

Answer find_any_model(const Call& call) {
  ModelSelection& models = call.runtime.models();
  const std::string reference = call.text("model");
  return to_json(reference.empty() ? models.required() : models.registry().resolve(reference).model);
}

Answer list_models(const Call& call) {
  Json list = Json::array();
  for (const ModelInfo& model : call.runtime.models().registry().available()) list.push_back(to_json(model));
  return list;
}

Answer set_model(const Call& call) {
  ModelSelection& models = call.runtime.models();
  models.select(models.registry().resolve(call.required("model")));
  return {};
}

Answer get_thinking_level(const Call& call) { return Json(name_of(call.runtime.models().thinking())); }

Answer set_thinking_level(const Call& call) {
  call.runtime.models().set_thinking(parse_thinking_level(call.required("level")));
  return {};
}

Answer estimate_text(const Call& call) { return Json(estimate_tokens(call.required("text"))); }

// ---- Conversations beside the session's

std::optional<ThinkingLevel> wanted_thinking(const Call& call) {
  const std::string level = call.text("thinking");
  return level.empty() ? std::nullopt : std::optional(parse_thinking_level(level));
}

std::optional<std::int64_t> wanted_max_tokens(const Call& call) {
  const std::int64_t tokens = integer_field(call.parameters, "maxTokens");
  return tokens > 0 ? std::optional(tokens) : std::nullopt;
}

RawJson wanted_schema(const Call& call) {
  const Json& schema = call["replySchema"];
  if (!schema.is_null() && !schema.is_object()) throw Error("replySchema must be a JSON Schema, which is an object");
  return to_raw(schema);
}

Answer complete_once(const Call& call) {
  ModelRequest request{.system_prompt = call.text("systemPrompt"),
                       .messages = messages_from_json(call["messages"]),
                       .thinking = wanted_thinking(call).value_or(ThinkingLevel::Off),
                       .max_tokens = wanted_max_tokens(call),
                       .reply_schema = wanted_schema(call),
                       .forced_tool = call.text("forcedTool")};
  if (request.messages.empty()) throw Error("messages must be a list with at least one message");
  for (const Json& tool : call["tools"]) request.tools.push_back(tool_spec_from_json(tool));
  if (call["temperature"].is_number()) request.temperature = call["temperature"].get<double>();
  CompletionSpec spec{.model = call.text("model"),
                      .request = std::move(request),
                      .timeout = duration_field(call.parameters, "timeoutMs"),
                      .cost_kind = bool_field(call.parameters, "countCost", true) ? call.plugin.name() : ""};
  return to_json(*make_message(complete_aside(call.runtime, std::move(spec), call.stop)));
}

SubAgentSpec sub_agent_spec(const Call& call) {
  const Json& json = call.parameters;
  ToolScope scope = scope_from_json(call["scope"], call.runtime.workspace().cwd);
  SubAgentSpec spec{.system_prompt = call.text("systemPrompt"),
                    .prompt = call.required("prompt"),
                    .model = call.text("model"),
                    .thinking = wanted_thinking(call),
                    .max_tokens = wanted_max_tokens(call),
                    .cwd = std::move(scope.cwd),
                    .root = std::move(scope.root),
                    .readable = std::move(scope.readable),
                    .environment = environment_from_json(field(call["scope"], "env")),
                    .builtin_tools = strings_field(json, "builtinTools"),
                    .final_tool = call.text("finalTool"),
                    .pass_parent_gates = bool_field(json, "passParentGates", true),
                    .forced_tool = call.text("forcedTool"),
                    .reply_schema = wanted_schema(call),
                    .max_turns = static_cast<int>(integer_field(json, "maxTurns")),
                    .timeout = duration_field(json, "timeoutMs"),
                    .token_budget = integer_field(json, "tokenBudget"),
                    .session_file = call.path("sessionFile"),
                    .count_cost = bool_field(json, "countCost", true)};
  for (const Json& tool : call["tools"]) {
    spec.own_tools.push_back(make_plugin_tool(call.plugin.shared_from_this(), tool));
  }
  return spec;
}

Answer run_own_agent(const Call& call) {
  SubAgentSpec spec = sub_agent_spec(call);
  std::map<std::string, Registrations, std::less<>> handlers;
  for (const Json& subscription : call["events"]) {
    const std::string& name = spec.events.emplace_back(required_string(subscription, "event"));
    check_event_name(name);
    handlers[name].push_back(std::make_shared<const Registration>(Registration{
        Registration::Kind::Event, name, call.plugin.shared_from_this(), required_string(subscription, "handler")}));
  }
  spec.on_event = [&](Event& event, const std::stop_token& stop) {
    const auto found = handlers.find(piso::name_of(event));
    if (found != handlers.end()) deliver_event(call.hub, found->second, event, stop);
  };

  const auto [outcome, messages, usage] = run_sub_agent(call.runtime, spec, call.stop);
  const auto* reply = outcome.last_reply ? outcome.last_reply->as<AssistantMessage>() : nullptr;
  return Json{{"status", kRunStatusNames.name_of(outcome.status)},
              {"error", outcome.error},
              {"text", reply != nullptr ? text_of(reply->content) : ""},
              {"usage", to_json(usage)},
              {"messages", to_json(messages)}};
}

constexpr Method kModelMethods[] = {
    {"get_model", get_model, ""},
    {"find_model", find_any_model, "model"},
    {"list_models", list_models, ""},
    {"set_model", set_model, "model", kChangesAndBlocks},
    {"get_thinking_level", get_thinking_level, ""},
    {"set_thinking_level", set_thinking_level, "level", kChangesAndBlocks},
    {"estimate_tokens", estimate_text, "text"},
    {"complete", complete_once,
     "model systemPrompt messages thinking maxTokens replySchema tools forcedTool temperature timeoutMs countCost",
     kBlocks},
    {"run_sub_agent", run_own_agent,
     "systemPrompt prompt model thinking maxTokens scope builtinTools tools finalTool forcedTool replySchema "
     "passParentGates maxTurns timeoutMs tokenBudget sessionFile countCost events",
     kBlocks},
};

}  // namespace

std::span<const Method> model_methods() { return kModelMethods; }

}  // namespace piso::plugins
