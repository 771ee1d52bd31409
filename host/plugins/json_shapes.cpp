#include "plugins/json_shapes.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "core/message_json.hpp"

namespace piso::plugins {
namespace {

Span span_from_json(const Json& json) {
  const std::string text = json.is_string() ? json.get<std::string>() : string_field(json, "text");
  return {replace_all(strip_controls(text), "\n", " "),
          string_field(json, "color"),
          bool_field(json, "bold"),
          bool_field(json, "italic"),
          bool_field(json, "underline"),
          bool_field(json, "inverse"),
          bool_field(json, "dim"),
          bool_field(json, "strikethrough"),
          string_field(json, "background")};
}

}  // namespace

std::vector<std::string> strings_field(const Json& object, std::string_view key) {
  const Json& list = field(object, key);
  if (list.is_null()) return {};
  if (!list.is_array() || !std::ranges::all_of(list, &Json::is_string)) {
    throw Error("{} must be a list of strings", key);
  }
  return list.get<std::vector<std::string>>();
}

std::optional<Millis> duration_field(const Json& object, std::string_view key) {
  constexpr Millis kLongest = std::chrono::years(10);  // Any longer could overflow a clock.
  const Millis duration(integer_field(object, key));
  return duration > Millis(0) ? std::optional(std::min(duration, kLongest)) : std::nullopt;
}

Environment environment_from_json(const Json& json) {
  Environment environment;
  for (const auto& variable : json.items()) environment[variable.key()] = required_string(json, variable.key());
  return environment;
}

CustomMessage custom_message_from_json(const Json& json) {
  return {required_string(json, "customType"), content_from_json(field(json, "content")),
          bool_field(json, "display", true), to_raw(field(json, "details"))};
}

StyledLines lines_from_json(const Json& json) {
  StyledLines lines;
  for (const Json& spans : json) {
    StyledLine& line = lines.emplace_back();
    for (const Json& span : spans.is_array() ? spans : Json::array({spans})) line.push_back(span_from_json(span));
  }
  return lines;
}

ToolSpec tool_spec_from_json(const Json& json) {
  const std::string name = required_string(json, "name");
  if (!is_plain_identifier(name)) {
    throw Error("\"{}\" is no name for a tool: use 1 to 64 letters, digits, _ and -", name);
  }
  const Json& parameters = field(json, "parameters");
  if (!parameters.is_null() && string_field(parameters, "type") != "object") {
    throw Error("the parameters of {} must be a JSON Schema with \"type\": \"object\"", name);
  }
  const std::string mode = string_field(json, "executionMode", "parallel");
  if (mode != "parallel" && mode != "sequential") throw Error("executionMode must be parallel or sequential");
  return {name,
          string_field(json, "description"),
          parameters.is_null() ? RawJson{R"({"type":"object","properties":{}})"} : to_raw(parameters),
          string_field(json, "promptSnippet"),
          strings_field(json, "promptGuidelines"),
          mode == "sequential"};
}

Json tool_spec_json(const ToolSpec& spec) {
  return {{"name", spec.name},
          {"description", spec.description},
          {"parameters", from_raw(spec.parameters)},
          {"promptSnippet", spec.prompt_snippet},
          {"promptGuidelines", spec.prompt_guidelines}};
}

Json request_json(const ModelRequest& request) {
  Json json{{"systemPrompt", request.system_prompt}, {"thinking", name_of(request.thinking)}, {"tools", Json::array()}};
  for (const ToolSpec& tool : request.tools) json["tools"].push_back(tool_spec_json(tool));
  if (request.max_tokens) json["maxTokens"] = *request.max_tokens;
  if (request.temperature) json["temperature"] = *request.temperature;
  set_if_any(json, "replySchema", request.reply_schema);
  set_if_any(json, "forcedTool", request.forced_tool);
  json["messages"] = to_json(request.messages);
  for (Json& message : json["messages"]) message.erase("inserted");  // No provider learns how a prompt was entered.
  return json;
}

}  // namespace piso::plugins
