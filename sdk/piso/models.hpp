#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "piso/events.hpp"
#include "piso/tools.hpp"

namespace piso::sdk {

struct Model {
  std::string provider;  ///< `mock` for the offline mock.
  std::string id;
  std::int64_t context_window = 0;
  std::int64_t max_tokens = 0;
  Json json;  ///< All that is known of it.

  static Model from(const Json& json) {
    return {json["provider"].string(), json["id"].string(), json["contextWindow"].integer(),
            json["maxTokens"].integer(), json};
  }
  std::string reference() const { return provider + '/' + id; }
};

/// One model call beside the session's conversation.
struct Completion {
  std::string model{};  ///< Empty: the session's.
  std::string system_prompt{};
  std::vector<Json> messages;
  std::string thinking{};                    ///< A level; empty for off.
  std::optional<std::int64_t> max_tokens{};  ///< A model that cannot stop thinking gets room for that on top.

  /// A JSON Schema. If the reply's `stopReason` is "stop", its text is one JSON value and nothing else. Some servers
  /// only enforce the schema and do not show it to the model, so the prompt should say what the fields mean.
  Json reply_schema{};
  std::vector<Json> tools{};  ///< Each is `{name, description, parameters}`. The calls come back, and are not run.
  std::string forced_tool{};  ///< The tool that the reply must call, or "*" for any of them.
  /// It is not sent to a model that thinks or that refuses it. The user's `samplingParams` outrank it.
  std::optional<double> temperature{};
  std::chrono::milliseconds timeout{};  ///< When it has passed, the reply is an error. 0 is no limit.
  bool count_cost = true;               ///< In the session.
};

/// An earlier reply among the messages of a Completion, such as the answer of a worked example.
inline Json assistant_message(std::string_view text) { return {{"role", "assistant"}, {"content", text}}; }

struct SubAgent {
  std::string system_prompt;
  std::string prompt;
  std::string model{};                       ///< Empty: the session's.
  std::string thinking{};                    ///< Empty: the session's.
  std::optional<std::int64_t> max_tokens{};  ///< Of each reply.

  ToolScope scope{};
  std::vector<std::string> builtin_tools{};
  std::vector<Tool> tools{};      ///< One with the name of a built-in tool replaces it.
  std::string final_tool{};       ///< The run is finished once a call of this tool has succeeded.
  bool pass_parent_gates = true;  ///< Its tool calls go through the session's `tool_call` handlers.

  int max_turns = 0;  ///< For this and the next two, 0 is no limit.
  std::chrono::milliseconds timeout{};
  std::int64_t token_budget = 0;
  std::string session_file{};  ///< Empty: kept in memory.
  bool count_cost = true;      ///< In the parent session.

  std::vector<Subscription> subscriptions{};

  /// With "*", each reply must call a tool, so only `final_tool` or a limit ends the run. With a tool's name, the first
  /// reply must call that tool.
  std::string forced_tool{};
  Json reply_schema{};  ///< For the reply that calls no tool, as in Completion.

  /// Hears the sub-agent's own events, and may reply to them: `on<event::ToolCall>` is a gate.
  template <typename Kind, typename Function>
  void on(Function function) {
    subscriptions.push_back(Subscription::to<Kind>(std::move(function)));
  }
};

struct SubAgentResult {
  std::string status;  ///< finished, truncated, failed, aborted or turnLimit
  std::string error;   ///< Why it did not finish.
  std::string text;    ///< Of its last reply.
  Json usage;          ///< `{input, output, cacheRead, cacheWrite, totalTokens, cost}`
  Json messages;

  bool finished() const { return status == "finished"; }
};

/// A request that a plugin answers in a model's place.
class ModelRequest {
 public:
  ModelRequest(const detail::Connection& connection, const detail::Invocation& invocation)
      : json(invocation.input), stop(invocation.stop), connection_(connection), invocation_(invocation.id) {}

  std::string system_prompt() const { return json["systemPrompt"].string(); }
  std::vector<Json> messages() const { return json["messages"].items(); }
  /// Null unless the reply's text must be JSON that follows it.
  Json reply_schema() const { return json["replySchema"]; }
  /// The tool that the reply must call, "*" for any, or empty.
  std::string forced_tool() const { return json["forcedTool"].string(); }
  bool has_tool(std::string_view name) const {
    for (const Json& tool : json["tools"].items()) {
      if (tool["name"].string() == name) return true;
    }
    return false;
  }

  /// For providers: shows a piece of the reply's text before the reply is returned.
  void stream(std::string_view text) const {
    connection_.call("report_update", {{"invocation", invocation_}, {"update", {{"text", text}}}});
  }

  Json json;
  std::stop_token stop;

 private:
  const detail::Connection& connection_;
  std::uint64_t invocation_;
};

/// Returns `{content, usage?, stopReason?}`, where `content` is a string or a list of blocks.
using Responder = std::function<Json(const ModelRequest&)>;

class Models : public detail::Api {
 public:
  using Api::Api;

  std::optional<Model> current() const {
    const Json json = call("get_model");
    return json.is_null() ? std::nullopt : std::optional(Model::from(json));
  }
  /// Finds a model as `--model` does. An empty reference is the session's model. If there is no such model, it throws
  /// an Error that says what would work.
  Model find(std::string_view reference) const { return Model::from(call("find_model", {{"model", reference}})); }
  /// Returns the models for which piso has credentials.
  std::vector<Model> available() const {
    std::vector<Model> models;
    for (const Json& json : call("list_models").items()) models.push_back(Model::from(json));
    return models;
  }
  void select(std::string_view reference) const { call("set_model", {{"model", reference}}); }
  /// Blocks. The key or access token that piso would send to that provider. Throws if there is none.
  std::string api_key(std::string_view provider) const {
    return call("get_api_key", {{"provider", provider}}).string();
  }

  std::string thinking_level() const { return call("get_thinking_level").string(); }
  void set_thinking_level(std::string_view level) const { call("set_thinking_level", {{"level", level}}); }

  std::int64_t estimate_tokens(std::string_view text) const {
    return call("estimate_tokens", {{"text", text}}).integer();
  }

  /// Blocks. Returns the assistant's message; a model's failure is in its `stopReason` and `errorMessage`.
  Json complete(const Completion& request) const {
    return call("complete", {{"model", request.model},
                             {"systemPrompt", request.system_prompt},
                             {"messages", request.messages},
                             {"thinking", request.thinking},
                             {"maxTokens", request.max_tokens},
                             {"replySchema", request.reply_schema},
                             {"tools", request.tools},
                             {"forcedTool", request.forced_tool},
                             {"temperature", request.temperature},
                             {"timeoutMs", request.timeout.count()},
                             {"countCost", request.count_cost}});
  }

  /// Blocks until the sub-agent has ended. Its tools and handlers are called meanwhile, nested in this call.
  SubAgentResult run_sub_agent(const SubAgent& agent) const {
    detail::ScopedHandlers handlers(connection());
    std::vector<Json> tools;
    std::vector<Json> events;
    for (const Tool& tool : agent.tools) {
      tools.push_back(tool.json().with("handler", handlers.add(tool.handler(connection()))));
    }
    for (const auto& [event, handler] : agent.subscriptions) {
      events.push_back({{"event", event}, {"handler", handlers.add(handler)}});
    }
    const Json result = call("run_sub_agent", {{"systemPrompt", agent.system_prompt},
                                               {"prompt", agent.prompt},
                                               {"model", agent.model},
                                               {"thinking", agent.thinking},
                                               {"maxTokens", agent.max_tokens},
                                               {"scope", agent.scope.json()},
                                               {"builtinTools", agent.builtin_tools},
                                               {"tools", tools},
                                               {"finalTool", agent.final_tool},
                                               {"forcedTool", agent.forced_tool},
                                               {"replySchema", agent.reply_schema},
                                               {"passParentGates", agent.pass_parent_gates},
                                               {"maxTurns", agent.max_turns},
                                               {"timeoutMs", agent.timeout.count()},
                                               {"tokenBudget", agent.token_budget},
                                               {"sessionFile", agent.session_file},
                                               {"countCost", agent.count_cost},
                                               {"events", events}});
    return {result["status"].string(), result["error"].string(), result["text"].string(), result["usage"],
            result["messages"]};
  }

  /// `definition` is an entry of models.json. With a responder, the plugin itself answers for the provider's models.
  void add_provider(std::string_view id, const Json& definition, Responder responder = {}) const {
    const Json provider{{"id", id}, {"definition", definition}};
    if (responder) {
      call_with("register_provider", provider, handler_for(std::move(responder)));
    } else {
      call("register_provider", provider);
    }
  }
  void remove_provider(std::string_view id) const { call("unregister_provider", {{"id", id}}); }

  /// Asked first whenever the model is the offline mock. Returning null leaves the request to the mock.
  void answer_for_mock(Responder responder) const {
    call_with("register_mock_responder", {}, handler_for(std::move(responder)));
  }

 private:
  detail::Handler handler_for(Responder responder) const {
    return [&connection = connection(), responder = std::move(responder)](const detail::Invocation& request) {
      return responder({connection, request});
    };
  }
};

}  // namespace piso::sdk
