#include <algorithm>

#include "base/spelling.hpp"
#include "core/message_json.hpp"
#include "plugins/adapters.hpp"
#include "plugins/json_shapes.hpp"
#include "plugins/methods/methods.hpp"

namespace piso::plugins {
namespace {

Answer register_tool(const Call& call) {
  const ToolPtr tool = make_plugin_tool(call.plugin.shared_from_this(), call.parameters);
  call.add_registration(
      {.kind = Registration::Kind::Tool, .name = tool->spec().name, .text = tool->spec().description, .tool = tool});
  return {};
}

Answer unregister_tool(const Call& call) {
  const std::string name = call.required("name");
  if (!call.remove_registration(Registration::Kind::Tool, name)) {
    throw Error("the plugin has no tool {}", name);
  }
  return {};
}

Answer get_all_tools(const Call& call) {
  Json specs = Json::array();
  for (const ToolPtr& tool : call.runtime.tools().all()) specs.push_back(tool_spec_json(tool->spec()));
  return specs;
}

Answer get_active_tools(const Call& call) {
  Json names = Json::array();
  for (const ToolPtr& tool : call.runtime.tools().active()) names.push_back(tool->spec().name);
  return names;
}

Answer set_active_tools(const Call& call) {
  Toolbox& toolbox = call.runtime.tools();
  const std::vector<std::string> unknown = toolbox.set_active(strings_field(call.parameters, "names"));
  std::vector<std::string> known;
  for (const ToolPtr& tool : toolbox.all()) known.push_back(tool->spec().name);
  // A list may well name a tool that is not installed, so only a slip is worth a warning.
  for (const std::string& name : unknown) {
    const std::string problem = "set_active_tools: there is no tool named " + name;
    call.hub.log(call.plugin, problem);
    if (const auto meant = nearest_spelling(name, known)) {
      call.hub.warn_once(call.plugin, fmt::format("{}; did you mean {}?", problem, *meant));
    }
  }
  return Json{{"unknown", unknown}};
}

ToolPtr session_builtin(const Call& call) {
  ToolPtr tool = call.runtime.tools().builtin(call.required("name"));
  if (!tool) throw Error("there is no built-in tool {}", call.text("name"));
  return tool;
}

/// The session's own tool, unless the call gives a scope.
ToolPtr scoped_builtin(const Call& call) {
  ToolPtr own = session_builtin(call);
  Environment environment = environment_from_json(call["env"]);
  if (call.text("cwd").empty() && call.text("root").empty() && environment.empty()) return own;

  Toolbox& toolbox = call.runtime.tools();
  ShellOptions options = toolbox.shell_options();
  // A confined command is told nothing of the session.
  if (call.text("root").empty() && !environment.empty()) environment.merge(options.environment());
  options.environment = [environment] { return environment; };
  const bool shares_shell = call.text("root").empty() && environment.empty();
  const Tools tools = toolbox.make_builtins(scope_from_json(call.parameters, call.runtime.workspace().cwd),
                                            shares_shell ? toolbox.shell() : make_shell(options));
  return *std::ranges::find_if(tools, [&](const ToolPtr& tool) { return tool->spec().name == own->spec().name; });
}

Answer get_builtin_tool(const Call& call) { return tool_spec_json(session_builtin(call)->spec()); }

Answer run_builtin_tool(const Call& call) {
  const ToolPtr tool = scoped_builtin(call);
  try {
    const Json arguments = checked_arguments(*tool, call["arguments"]);
    return to_json(tool->execute({.arguments = arguments,
                                  .stop = call.stop,
                                  .report_progress = [](const ToolResult&) {},
                                  .caller = call.plugin.name()}));
  } catch (const std::exception& error) {
    return to_json(ToolResult::error(error.what()));
  }
}

constexpr Method kToolMethods[] = {
    {"register_tool", register_tool,
     "name description parameters promptSnippet promptGuidelines executionMode handler"},
    {"unregister_tool", unregister_tool, "name"},
    {"get_all_tools", get_all_tools, ""},
    {"get_active_tools", get_active_tools, ""},
    {"set_active_tools", set_active_tools, "names", kChanges},
    {"get_builtin_tool", get_builtin_tool, "name"},
    {"run_builtin_tool", run_builtin_tool, "name arguments cwd root readable env", kBlocks},
};

}  // namespace

std::span<const Method> tool_methods() { return kToolMethods; }

ToolScope scope_from_json(const Json& json, const Path& cwd) {
  const std::string root = string_field(json, "root");
  const std::string folder = string_field(json, "cwd");
  ToolScope scope;
  if (!root.empty()) scope.root = resolve_path(root, cwd);
  scope.cwd = !folder.empty() ? resolve_path(folder, cwd) : root.empty() ? cwd : scope.root;
  for (const std::string& path : strings_field(json, "readable")) scope.readable.push_back(resolve_path(path, cwd));
  return scope;
}

}  // namespace piso::plugins
