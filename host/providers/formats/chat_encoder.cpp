// Requests in OpenAI's chat completions, which most other servers also speak.
#include <algorithm>
#include <cctype>
#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"
#include "providers/formats/chat_dialect.hpp"
#include "providers/formats/chat_thinking.hpp"
#include "providers/formats/common.hpp"
#include "providers/formats/formats.hpp"
#include "providers/http/url.hpp"
#include "providers/request/reply_schema.hpp"

namespace piso {
namespace {

bool is_image(const Block& block) { return std::holds_alternative<Image>(block); }

bool is_result(const MessagePtr& message) { return message->as<ToolResultMessage>() != nullptr; }

Json chat_text_part(const std::string& text) { return {{"type", "text"}, {"text", text}}; }

/// A tool's message cannot hold images, so they follow in one of the user's.
Content images_of_results(const Segment& segment) {
  Content images;
  for (const AnsweredCall& answered : segment.calls) {
    std::ranges::move(labelled_images(answered), std::back_inserter(images));
  }
  return images;
}

class ChatFormat final : public WireFormat {
 public:
  explicit ChatFormat(const ModelInfo& model) : model_(model), dialect_(model) {}

  Traits traits() const override { return {dialect_.marks_cache, contains(model_.id, "claude")}; }
  std::string url() const override { return append_path(model_.base_url, "/chat/completions"); }
  HttpHeaders headers(const std::string& api_key) const override { return bearer_headers(api_key); }

  bool accepts_call_id(std::string_view id) const override {
    constexpr std::size_t kOpenAiLimit = 40;
    if (!dialect_.needs_short_call_ids) return !id.empty() && id.size() <= kOpenAiLimit;
    return id.size() == 9 && std::ranges::all_of(id, [](unsigned char c) { return std::isalnum(c) != 0; });
  }

  Json preamble(const ModelRequest& request) const override {
    Json body{{"model", name_on_wire(model_)}};
    for (const ToolSpec& tool : request.tools) {
      // llama.cpp ignores a choice by name, and LM Studio refuses it. To require the only tool works everywhere.
      if (!request.forced_tool.empty() && request.forced_tool != kAnyTool && request.forced_tool != tool.name) continue;
      Json function{{"name", tool.name}, {"description", tool.description}, {"parameters", parameters_of(tool)}};
      body["tools"].push_back({{"type", "function"}, {"function", std::move(function)}});
    }
    body["messages"] = Json::array();
    if (!trim(request.system_prompt).empty()) {
      Json system = message(dialect_.system_role, {Text{request.system_prompt}});
      if (dialect_.marks_cache) system["content"][0]["cache_control"] = cache_control(model_);
      body["messages"].push_back(std::move(system));
    }
    return body;
  }

  Json encode(const Segment& segment) const override {
    Json items = Json::array();
    const auto add_input = [&](const Content& content) {
      if (dialect_.needs_alternation && !items.empty() && items.back()["role"] != "assistant") {
        items.push_back({{"role", "assistant"}, {"content", "Noted."}});
      }
      items.push_back(message("user", content));
    };
    if (segment.reply != nullptr) items.push_back(encode_reply(segment));
    for (const AnsweredCall& answered : segment.calls) items.push_back(encode_result(answered));
    if (const Content images = images_of_results(segment); !images.empty()) add_input(images);
    std::ranges::for_each(segment.inputs, add_input);
    return items;
  }

  Json settings(const ModelRequest& request, std::int64_t max_tokens) const override {
    Json settings{{"stream", true}, {dialect_.max_tokens_field, max_tokens}};
    if (dialect_.asks_for_usage) settings["stream_options"] = {{"include_usage", true}};
    if (dialect_.sends_store) settings["store"] = false;
    if (dialect_.sends_cache_key && !request.session_id.empty()) {
      settings["prompt_cache_key"] = utf8_head(request.session_id, 64);
    }
    if (const auto temperature = temperature_of(model_, request)) settings["temperature"] = *temperature;
    if (!request.forced_tool.empty()) settings["tool_choice"] = "required";
    if (!request.reply_schema.empty()) {
      settings["response_format"] = {{"type", "json_schema"},
                                     {"json_schema", openai_schema_format(request.reply_schema)}};
    }
    if (dialect_.asks_for_long_cache) settings["prompt_cache_retention"] = "24h";
    if (dialect_.streams_calls_on_request && !request.tools.empty()) settings["tool_stream"] = true;
    if (dialect_.needs_tools_with_calls && request.tools.empty() && std::ranges::any_of(request.messages, is_result)) {
      settings["tools"] = Json::array();
    }
    if (model_.reasoning) add_chat_thinking(settings, model_, dialect_, request, max_tokens);
    add_routing(settings);
    return settings;
  }

  std::unique_ptr<Decoder> decoder(ReplyBuilder& reply) const override {
    return make_chat_decoder(reply, dialect_.reports_finish);
  }

 private:
  /// A plain string where that will do, since simple servers take nothing else.
  Json content_of(const Content& content) const {
    if (!dialect_.marks_cache && std::ranges::none_of(content, is_image)) return text_of(content);
    Json parts = Json::array();
    for (const Block& block : content) {
      if (const auto* image = std::get_if<Image>(&block)) {
        parts.push_back({{"type", "image_url"}, {"image_url", {{"url", data_url(*image)}}}});
      } else {
        parts.push_back(chat_text_part(std::get<Text>(block).text));
      }
    }
    return parts;
  }

  Json message(std::string_view role, const Content& content) const {
    return {{"role", role}, {"content", content_of(content)}};
  }

  Json encode_result(const AnsweredCall& answered) const {
    Json item{{"role", "tool"}, {"tool_call_id", answered.id}};
    if (dialect_.needs_result_name) item["name"] = answered.name;
    std::string text = text_of(answered.result);
    item["content"] = content_of({Text{text.empty() ? "(an image, which follows)" : std::move(text)}});
    return item;
  }

  Json encode_reply(const Segment& segment) const {
    Json item{{"role", "assistant"}, {"content", dialect_.needs_reply_text ? Json("") : Json()}};
    if (std::string text = text_of(segment.reply->content); !trim(text).empty()) item["content"] = std::move(text);
    if (segment.replays_reasoning) add_reasoning(item, segment.reply->content);
    if (dialect_.needs_reasoning) item.emplace("reasoning_content", "");

    for (const AnsweredCall& answered : segment.calls) {
      Json call{{"id", answered.id},
                {"type", "function"},
                {"function", {{"name", answered.name}, {"arguments", answered.call->arguments.text}}}};
      std::string signature = segment.replays_reasoning ? answered.call->signature : std::string();
      if (signature.empty() && dialect_.is_gemini && &answered == &segment.calls.front()) {
        signature = kStandInSignature;
      }
      if (!signature.empty() && signature_json(signature).is_null()) {
        call["extra_content"]["google"]["thought_signature"] = signature;
      }
      item["tool_calls"].push_back(std::move(call));
    }
    return item;
  }

  /// Reasoning goes back as it came. Its signature is the name of its field, or the list of its opaque parts.
  void add_reasoning(Json& item, const Content& content) const {
    std::string text;
    std::string source;
    for (const Block& block : content) {
      const auto* thinking = std::get_if<Thinking>(&block);
      if (thinking == nullptr) continue;
      text += thinking->text;
      if (source.empty()) source = thinking->signature;
    }
    const std::string said = string_field(item, "content");
    if (Json details = signature_json(source); details.is_array()) {
      item["reasoning_details"] = std::move(details);
    } else if (text.empty()) {
      return;
    } else if (dialect_.needs_thinking_as_text) {
      item["content"] = text + "\n\n" + said;
    } else if (source == "content") {
      item["content"] = Json::array({{{"type", "thinking"}, {"thinking", Json::array({chat_text_part(text)})}}});
      if (!said.empty()) item["content"].push_back(chat_text_part(said));
    } else if (source.starts_with("reasoning")) {
      item[source] = text;
    }
  }

  void add_routing(Json& settings) const {
    const Json compat = from_raw(model_.compat);
    if (const Json& routing = field(compat, "openRouterRouting"); !routing.empty()) settings["provider"] = routing;
    if (const Json& routing = field(compat, "vercelGatewayRouting"); !routing.empty()) {
      settings["providerOptions"]["gateway"] = routing;
    }
    if (const Json& priority = field(compat, "vllmPriority"); priority.is_number()) settings["priority"] = priority;
  }

  const ModelInfo model_;
  const ChatDialect dialect_;
};

}  // namespace

std::unique_ptr<WireFormat> make_chat_format(const ModelInfo& model) { return std::make_unique<ChatFormat>(model); }

}  // namespace piso
