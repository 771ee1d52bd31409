// Requests in OpenAI's Responses. Nothing is stored on the server: reasoning comes encrypted, and is sent back.
#include <algorithm>
#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"
#include "providers/formats/common.hpp"
#include "providers/formats/formats.hpp"
#include "providers/http/url.hpp"
#include "providers/request/reply_schema.hpp"

namespace piso {
namespace {

Json input_parts(const Content& content) {
  Json parts = Json::array();
  for (const Block& block : content) {
    if (const auto* image = std::get_if<Image>(&block)) {
      parts.push_back({{"type", "input_image"}, {"detail", "auto"}, {"image_url", data_url(*image)}});
    } else {
      parts.push_back({{"type", "input_text"}, {"text", std::get<Text>(block).text}});
    }
  }
  return parts;
}

Json output_message(const Text& text, bool with_ids, const std::string& spare_id) {
  Json part{{"type", "output_text"}, {"text", text.text}, {"annotations", Json::array()}};
  Json item{{"type", "message"}, {"role", "assistant"}, {"status", "completed"}, {"content", Json::array({part})}};
  const Json signature = with_ids ? signature_json(text.signature) : Json();
  for (const char* key : {"id", "phase"}) {
    if (const std::string value = string_field(signature, key); !value.empty()) item[key] = value;
  }
  item.emplace("id", spare_id);
  return item;
}

Json function_call(const AnsweredCall& answered, bool with_ids) {
  Json item{{"type", "function_call"},
            {"call_id", answered.id},
            {"name", answered.name},
            {"arguments", answered.call->arguments.text},
            {"status", "completed"}};
  if (const auto ids = split(answered.call->id, '|'); with_ids && ids.size() == 2 && ids[1].starts_with("fc")) {
    item["id"] = ids[1];
  }
  return item;
}

Json function_output(const AnsweredCall& answered) {
  const bool only_text =
      std::ranges::all_of(answered.result, [](const Block& b) { return std::holds_alternative<Text>(b); });
  return {{"type", "function_call_output"},
          {"call_id", answered.id},
          {"output", only_text ? Json(text_of(answered.result)) : input_parts(answered.result)}};
}

/// Null unless the item carries its content: the server has kept nothing to look its id up in.
Json reasoning_item(const Thinking& thinking) {
  Json item = signature_json(thinking.signature);
  return string_field(item, "encrypted_content").empty() && field(item, "content").empty() ? Json() : item;
}

void add_output_items(Json& items, const Segment& segment) {
  // The server ties an item's id to the reasoning before it, and refuses either without the other.
  bool with_ids = segment.replays_reasoning;
  Json reasoning = Json::array();
  const auto add = [&](Json item) {
    for (Json& earlier : std::exchange(reasoning, Json::array())) items.push_back(std::move(earlier));
    items.push_back(std::move(item));
  };
  auto answered = segment.calls.begin();
  for (const Block& block : segment.reply->content) {
    if (const auto* thinking = std::get_if<Thinking>(&block); thinking != nullptr && with_ids) {
      Json item = reasoning_item(*thinking);
      with_ids = !item.is_null();
      if (with_ids) reasoning.push_back(std::move(item));
    } else if (const auto* text = std::get_if<Text>(&block); text != nullptr && !trim(text->text).empty()) {
      add(output_message(*text, with_ids, fmt::format("msg_piso_{}_{}", segment.number, items.size())));
    } else if (std::holds_alternative<ToolCall>(block)) {
      add(function_call(*answered++, with_ids));
    }
  }
}

class ResponsesFormat final : public WireFormat {
 public:
  explicit ResponsesFormat(const ModelInfo& model) : model_(model) {
    const Json compat = from_raw(model.compat);
    const bool openai = is_served_by(model, {}, "openai.com");
    const bool takes_developer = model.reasoning && bool_field(compat, "supportsDeveloperRole", openai);
    const bool is_on_plan = bool_field(compat, "isChatGptPlan");
    lists_tools_in_input_ = is_on_plan && bool_field(compat, "supportsAdditionalTools");
    system_role_ = takes_developer || is_on_plan ? "developer" : "system";
    sends_cache_key_ = string_field(compat, "promptCacheKeyMode") != "disabled";
    has_cache_options_ = bool_field(compat, "supportsExplicitPromptCacheMode");
    sends_effort_ = bool_field(compat, "supportsReasoningEffort", true);
    sends_limit_ = bool_field(compat, "supportsMaxOutputTokens", true);
  }

  std::string url() const override { return append_path(model_.base_url, "/responses"); }
  HttpHeaders headers(const std::string& api_key) const override {
    return model_.api == "azure-openai-responses" && !api_key.empty() ? HttpHeaders{{"api-key", api_key}}
                                                                      : bearer_headers(api_key);
  }

  Json preamble(const ModelRequest& request) const override {
    Json body{{"model", name_on_wire(model_)}};
    Json tools = Json::array();
    for (const ToolSpec& tool : request.tools) {
      // Strict is the default here, and would make the model fill in every optional parameter.
      tools.push_back({{"type", "function"},
                       {"name", tool.name},
                       {"description", tool.description},
                       {"parameters", parameters_of(tool)},
                       {"strict", false}});
    }
    if (!tools.empty() && !lists_tools_in_input_) body["tools"] = tools;
    body["input"] = Json::array();
    if (!tools.empty() && lists_tools_in_input_) {
      body["input"].push_back({{"type", "additional_tools"}, {"role", "developer"}, {"tools", std::move(tools)}});
    }
    if (!trim(request.system_prompt).empty()) {
      body["input"].push_back({{"role", system_role_}, {"content", request.system_prompt}});
    }
    return body;
  }

  Json encode(const Segment& segment) const override {
    Json items = Json::array();
    if (segment.reply != nullptr) add_output_items(items, segment);
    for (const AnsweredCall& answered : segment.calls) items.push_back(function_output(answered));
    for (const Content& input : segment.inputs) items.push_back({{"role", "user"}, {"content", input_parts(input)}});
    return items;
  }

  Json settings(const ModelRequest& request, std::int64_t max_tokens) const override {
    constexpr std::int64_t kLeastLimit = 16;
    Json settings{{"stream", true}, {"store", false}};
    if (sends_limit_) settings["max_output_tokens"] = std::max(max_tokens, kLeastLimit);
    if (sends_cache_key_ && !request.session_id.empty()) {
      settings["prompt_cache_key"] = utf8_head(request.session_id, 64);
    }
    if (model_.long_cache && has_cache_options_) settings["prompt_cache_options"]["ttl"] = "30m";
    if (model_.long_cache && !has_cache_options_) settings["prompt_cache_retention"] = "24h";
    if (const auto temperature = temperature_of(model_, request)) settings["temperature"] = *temperature;
    if (request.forced_tool == kAnyTool) {
      settings["tool_choice"] = "required";
    } else if (!request.forced_tool.empty()) {
      settings["tool_choice"] = {{"type", "function"}, {"name", request.forced_tool}};
    }
    if (!request.reply_schema.empty()) {
      settings["text"]["format"] = openai_schema_format(request.reply_schema);
      settings["text"]["format"]["type"] = "json_schema";
    }
    if (model_.reasoning) settings["include"] = Json::array({"reasoning.encrypted_content"});
    if (const auto effort = effort_of(model_, request); effort && sends_effort_) {
      settings["reasoning"]["effort"] = *effort;
      if (thinks(model_, request)) settings["reasoning"]["summary"] = "auto";
    }
    return settings;
  }

  std::unique_ptr<Decoder> decoder(ReplyBuilder& reply) const override { return make_responses_decoder(reply); }

 private:
  const ModelInfo model_;
  std::string system_role_;
  bool sends_cache_key_;
  bool lists_tools_in_input_;
  bool has_cache_options_;
  bool sends_effort_;
  bool sends_limit_;
};

}  // namespace

std::unique_ptr<WireFormat> make_responses_format(const ModelInfo& model) {
  return std::make_unique<ResponsesFormat>(model);
}

}  // namespace piso
