#include "providers/formats/chat_thinking.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "providers/formats/common.hpp"

namespace piso {
namespace {

struct WantedThinking {
  bool is_on;
  std::optional<std::string> effort;
  std::optional<std::int64_t> budget;
};

/// The arguments of a chat template, with each `{"$var": ...}` filled in, or left out if it has no value.
Json template_arguments(const Json& given, const WantedThinking& wanted) {
  Json arguments = Json::object();
  for (const auto& [name, value] : given.items()) {
    const std::string variable = string_field(value, "$var");
    if (!wanted.is_on && bool_field(value, "omitWhenOff")) continue;
    if (variable.empty()) arguments[name] = value;
    if (variable == "thinking.enabled") arguments[name] = wanted.is_on;
    if (variable == "thinking.effort" && wanted.effort) arguments[name] = *wanted.effort;
    if (variable == "thinking.budget" && wanted.budget) arguments[name] = *wanted.budget;
  }
  return arguments;
}

/// Returns whether the format also takes `reasoning_effort`.
bool add_thinking_switch(Json& settings, const std::string& format, const Json& compat, const WantedThinking& wanted) {
  if (format == "deepseek" || format == "zai") {
    settings["thinking"]["type"] = wanted.is_on ? "enabled" : "disabled";
    if (format == "zai" && wanted.is_on) settings["thinking"]["clear_thinking"] = false;
    return wanted.is_on;
  }
  if (format == "qwen") {
    settings["enable_thinking"] = wanted.is_on;
    return wanted.is_on;
  }
  if (format == "together") {
    settings["reasoning"]["enabled"] = wanted.is_on;
    return wanted.is_on;
  }
  if (format == "baseten") {
    const Json arguments = template_arguments(field(compat, "chatTemplateArgs"), wanted);
    if (!arguments.empty()) settings["chat_template_args"] = arguments;
    return true;
  }
  if (format == "openrouter") {
    settings["reasoning"]["effort"] = wanted.effort.value_or("none");
  } else if (format == "string-thinking") {
    settings["thinking"] = wanted.effort.value_or("none");
  } else if (format == "prompt-mode") {
    if (wanted.is_on) settings["prompt_mode"] = "reasoning";
  } else if (format == "qwen-chat-template") {
    settings["chat_template_kwargs"] = {{"enable_thinking", wanted.is_on}, {"preserve_thinking", true}};
  } else if (format == "chat-template") {
    const Json& given = field(compat, "chatTemplateKwargs");
    settings["chat_template_kwargs"] =
        given.empty() ? Json{{"enable_thinking", wanted.is_on}} : template_arguments(given, wanted);
  } else {
    return true;
  }
  return false;
}

}  // namespace

void add_chat_thinking(Json& settings, const ModelInfo& model, const ChatDialect& dialect, const ModelRequest& request,
                       std::int64_t max_tokens) {
  WantedThinking wanted{thinks(model, request), effort_of(model, request), thinking_budget(model, request, max_tokens)};
  // The catalog has the levels of Gemini's own format, of which its compatible endpoint takes only some.
  if (dialect.is_gemini && wanted.effort) wanted.effort = replace_all(to_lower(*wanted.effort), "xhigh", "high");

  const bool takes_effort = add_thinking_switch(settings, dialect.thinking_format, from_raw(model.compat), wanted);
  if (takes_effort && dialect.sends_effort && wanted.effort) settings["reasoning_effort"] = *wanted.effort;
  if (!dialect.budget_field.empty() && wanted.budget) settings[dialect.budget_field] = *wanted.budget;
}

}  // namespace piso
