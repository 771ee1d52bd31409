#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "piso/detail/connection.hpp"
#include "piso/messages.hpp"

namespace piso::sdk {

struct ToolOutput {
  ToolOutput(const std::string& text, Json extra = {})
      : content(Json::array({text_block(text)})), details(std::move(extra)) {}
  ToolOutput(const char* text) : ToolOutput(std::string(text)) {}

  static ToolOutput error(const std::string& text) {
    ToolOutput output(text);
    output.is_error = true;
    return output;
  }

  static ToolOutput from(const Json& json) {
    ToolOutput output("", json["details"]);
    output.content = json["content"];
    output.is_error = json["isError"].boolean();
    return output;
  }

  std::string text() const { return text_of(content); }
  Json json() const {
    const Json json{{"content", content}, {"details", details}, {"isError", is_error}};
    return terminate ? json.with("terminate", true) : json;
  }

  Json content;
  Json details;  ///< Stored in the session, for renderers and plugins. The model does not see it.
  bool is_error = false;
  bool terminate = false;  ///< If all results of a reply say so, the run ends without asking the model again.
};

/// One call of a tool.
class ToolRun {
 public:
  ToolRun(const detail::Connection& connection, const detail::Invocation& invocation)
      : id(invocation.input["toolCallId"].string()),
        arguments(invocation.input["arguments"]),
        stop(invocation.stop),
        connection_(connection),
        invocation_(invocation.id) {}

  /// Shown until the next report or the result.
  void progress(const ToolOutput& output) const {
    connection_.call("report_update", {{"invocation", invocation_}, {"update", output.json()}});
  }

  std::string id;
  Json arguments;  ///< Already checked against the schema.
  std::stop_token stop;

 private:
  const detail::Connection& connection_;
  std::uint64_t invocation_;
};

struct Tool {
  std::string name;
  std::string description;
  Json parameters{};                              ///< A JSON Schema; null for none.
  std::string prompt_snippet{};                   ///< Its line in the system prompt's list of tools.
  std::vector<std::string> prompt_guidelines{};   ///< Rules that the system prompt has while the tool is active.
  std::function<ToolOutput(const ToolRun&)> run;  ///< An exception becomes an error result.
  bool sequential = false;  ///< A reply that calls it has all its calls run one after another, in order.

  Json json() const {
    return {{"name", name},
            {"description", description},
            {"parameters", parameters},
            {"promptSnippet", prompt_snippet},
            {"promptGuidelines", prompt_guidelines},
            {"executionMode", sequential ? "sequential" : "parallel"}};
  }

  detail::Handler handler(const detail::Connection& connection) const {
    return [&connection, run = run](const detail::Invocation& call) { return run({connection, call}).json(); };
  }
};

/// Where a built-in tool works.
struct ToolScope {
  std::string cwd{};                    ///< Empty: the session's, or `root`.
  std::string root{};                   ///< If set, the tool reaches nothing outside it, nor a `.git` inside it.
  std::vector<std::string> readable{};  ///< Also readable by a confined bash.
  Json environment{};                   ///< An object of variables for bash.

  Json json() const { return {{"cwd", cwd}, {"root", root}, {"readable", readable}, {"env", environment}}; }
};

class Tools : public detail::Api {
 public:
  using Api::Api;

  /// Adds a tool. One with the name of a built-in tool replaces that.
  void add(const Tool& tool) const { call_with("register_tool", tool.json(), tool.handler(connection())); }
  void remove(std::string_view name) const { call("unregister_tool", {{"name", name}}); }

  /// `{name, description, parameters, promptSnippet, promptGuidelines}` for each.
  std::vector<Json> all() const { return call("get_all_tools").items(); }
  std::vector<std::string> active() const { return call("get_active_tools").strings(); }
  /// Chooses the tools that the model gets. A name that no tool has is ignored.
  void set_active(const std::vector<std::string>& names) const { call("set_active_tools", {{"names", names}}); }

  /// A built-in tool, to wrap: change its `run` and add it.
  Tool builtin(std::string_view name, const ToolScope& scope = {}) const {
    const Json spec = call("get_builtin_tool", {{"name", name}});
    return {spec["name"].string(),
            spec["description"].string(),
            spec["parameters"],
            spec["promptSnippet"].string(),
            spec["promptGuidelines"].strings(),
            [tools = *this, name = std::string(name), scope](const ToolRun& run) {
              return tools.run_builtin(name, run.arguments, scope);
            }};
  }

  /// Blocks. Of the gates, only `tool_launch` sees the call.
  ToolOutput run_builtin(std::string_view name, const Json& arguments, const ToolScope& scope = {}) const {
    return ToolOutput::from(call("run_builtin_tool", scope.json().with("name", name).with("arguments", arguments)));
  }
};

}  // namespace piso::sdk
