#include "providers/formats/chat_thinking.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "providers/formats/common.hpp"

namespace piso {
namespace {

struct ThinkingWish {
  bool is_on;
  std::optional<std::string> effort;
  std::optional<std::int64_t> budget;
};

/// The arguments of a chat template, with each `{"$var": ...}` filled in, or left out if it has no value.
Json template_arguments(const Json& given, const ThinkingWish& wish) {
  Json arguments = Json::object();
  for (const auto& [name, value] : given.items()) {
    const std::string variable = string_field(value, "$var");
    if (!wish.is_on && bool_field(value, "omitWhenOff")) continue;
    if (variable.empty()) arguments[name] = value;
    if (variable == "thinking.enabled") arguments[name] = wish.is_on;
    if (variable == "thinking.effort" && wish.effort) arguments[name] = *wish.effort;
    if (variable == "thinking.budget" && wish.budget) arguments[name] = *wish.budget;
  }
  return arguments;
}

/// Returns whether the format also takes `reasoning_effort`.
bool add_thinking_switch(Json& settings, const std::string& format, const Json& compat, const ThinkingWish& wish) {
  if (format == "deepseek" || format == "zai") {
    settings["thinking"]["type"] = wish.is_on ? "enabled" : "disabled";
    if (format == "zai" && wish.is_on) settings["thinking"]["clear_thinking"] = false;
    return wish.is_on;
  }
  if (format == "qwen" || format == "together") {
    (format == "qwen" ? settings["enable_thinking"] : settings["reasoning"]["enabled"]) = wish.is_on;
    return wish.is_on;
  }
  if (format == "baseten") {
    const Json arguments = template_arguments(field(compat, "chatTemplateArgs"), wish);
    if (!arguments.empty()) settings["chat_template_args"] = arguments;
    return true;
  }
  if (format == "openrouter") {
    settings["reasoning"]["effort"] = wish.effort.value_or("none");
  } else if (format == "string-thinking") {
    settings["thinking"] = wish.effort.value_or("none");
  } else if (format == "prompt-mode") {
    if (wish.is_on) settings["prompt_mode"] = "reasoning";
  } else if (format == "qwen-chat-template") {
    settings["chat_template_kwargs"] = {{"enable_thinking", wish.is_on}, {"preserve_thinking", true}};
  } else if (format == "chat-template") {
    const Json& given = field(compat, "chatTemplateKwargs");
    settings["chat_template_kwargs"] =
        given.empty() ? Json{{"enable_thinking", wish.is_on}} : template_arguments(given, wish);
  } else {
    return true;
  }
  return false;
}

}  // namespace

void add_chat_thinking(Json& settings, const ModelInfo& model, const ChatDialect& dialect, const ModelRequest& request,
                       std::int64_t max_tokens) {
  ThinkingWish wish{thinks(model, request), effort_of(model, request), thinking_budget(model, request, max_tokens)};
  // The catalog has the levels of Gemini's own format, of which its compatible endpoint takes only some.
  if (dialect.is_gemini && wish.effort) wish.effort = replace_all(to_lower(*wish.effort), "xhigh", "high");

  const bool takes_effort = add_thinking_switch(settings, dialect.thinking_format, from_raw(model.compat), wish);
  if (takes_effort && dialect.sends_effort && wish.effort) settings["reasoning_effort"] = *wish.effort;
  if (!dialect.budget_field.empty() && wish.budget) settings[dialect.budget_field] = *wish.budget;
}

}  // namespace piso
