// Requests in Anthropic's Messages.
#include <algorithm>
#include <array>
#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"
#include "providers/formats/common.hpp"
#include "providers/formats/formats.hpp"
#include "providers/http/url.hpp"
#include "providers/request/reply_schema.hpp"

namespace piso {
namespace {

constexpr std::int64_t kLeastBudget = 1024;

/// Claude 4.6 and later decide for themselves how long to think; earlier models, and most others, need a budget.
bool is_adaptive_model(std::string_view id) {
  constexpr std::array kEarlier{"claude-3", "-4-0", "-4-1", "-4-5", "-4-2025"};
  return id.starts_with("claude-") &&
         std::ranges::none_of(kEarlier, [id](const char* part) { return contains(id, part); });
}

Json anthropic_blocks(const Content& content) {
  Json blocks = Json::array();
  for (const Block& block : content) {
    if (const auto* image = std::get_if<Image>(&block)) {
      blocks.push_back({{"type", "image"},
                        {"source", {{"type", "base64"}, {"media_type", image->mime_type}, {"data", image->base64}}}});
    } else {
      blocks.push_back({{"type", "text"}, {"text", std::get<Text>(block).text}});
    }
  }
  return blocks;
}

/// The result of a call that failed may hold only text, so its images come after all results.
Json anthropic_results(const std::vector<AnsweredCall>& calls) {
  Json blocks = Json::array();
  Content displaced;
  for (const AnsweredCall& answered : calls) {
    const Content images = answered.is_error ? labelled_images(answered) : Content();
    displaced.insert(displaced.end(), images.begin(), images.end());
    const std::string text = images.empty() ? "" : text_of(answered.result) + "\n(an image follows)";
    blocks.push_back(
        {{"type", "tool_result"},
         {"tool_use_id", answered.id},
         {"content", images.empty() ? anthropic_blocks(answered.result) : anthropic_blocks({Text{text}})}});
    if (answered.is_error) blocks.back()["is_error"] = true;
  }
  for (Json& block : anthropic_blocks(displaced)) blocks.push_back(std::move(block));
  return blocks;
}

class AnthropicFormat final : public WireFormat {
 public:
  explicit AnthropicFormat(const ModelInfo& model) : model_(model) {
    const Json compat = from_raw(model.compat);
    adaptive_ = bool_field(compat, "forceAdaptiveThinking", is_adaptive_model(model.id));
    streams_arguments_ =
        bool_field(compat, "supportsEagerToolInputStreaming", is_served_by(model, {}, "anthropic.com"));
    accepts_unsigned_thinking_ = bool_field(compat, "allowEmptySignature");
  }

  Traits traits() const override { return {.marks_cache = true, .signs_prefix = true}; }

  std::string url() const override {
    const bool has_version = append_path(model_.base_url, "").ends_with("/v1");
    return append_path(model_.base_url, has_version ? "/messages" : "/v1/messages");
  }

  HttpHeaders headers(const std::string& api_key) const override {
    HttpHeaders headers{{"anthropic-version", "2023-06-01"}};
    if (!api_key.empty()) headers["x-api-key"] = api_key;
    if (model_.reasoning && !adaptive_) headers["anthropic-beta"] = "interleaved-thinking-2025-05-14";
    return headers;
  }

  Json preamble(const ModelRequest& request) const override {
    Json body{{"model", model_.id}};
    for (const ToolSpec& tool : request.tools) {
      body["tools"].push_back(
          {{"name", tool.name}, {"description", tool.description}, {"input_schema", parameters_of(tool)}});
      // Or a large call would arrive in one piece, after a long silence.
      if (streams_arguments_) body["tools"].back()["eager_input_streaming"] = true;
    }
    if (!trim(request.system_prompt).empty()) {
      body["system"] = anthropic_blocks({Text{request.system_prompt}});
      body["system"][0]["cache_control"] = cache_control(model_);
    }
    body["messages"] = Json::array();
    return body;
  }

  /// The API joins messages of one role. Keeping them apart lets a later one be added without changing any byte.
  Json encode(const Segment& segment) const override {
    Json items = Json::array();
    if (segment.reply != nullptr) items.push_back({{"role", "assistant"}, {"content", reply_blocks(segment)}});
    if (!segment.calls.empty()) items.push_back({{"role", "user"}, {"content", anthropic_results(segment.calls)}});
    for (const Content& input : segment.inputs) {
      items.push_back({{"role", "user"}, {"content", anthropic_blocks(input)}});
    }
    return items;
  }

  Json settings(const ModelRequest& request, std::int64_t max_tokens) const override {
    Json settings{{"stream", true}, {"max_tokens", max_tokens}};
    if (const auto temperature = temperature_of(model_, request)) settings["temperature"] = *temperature;
    if (request.forced_tool == kAnyTool) {
      settings["tool_choice"] = {{"type", "any"}};
    } else if (!request.forced_tool.empty()) {
      settings["tool_choice"] = {{"type", "tool"}, {"name", request.forced_tool}};
    }
    if (!request.reply_schema.empty()) {
      settings["output_config"]["format"] = {{"type", "json_schema"},
                                             {"schema", anthropic_schema(request.reply_schema)}};
    }
    if (!model_.reasoning) return settings;
    if (!thinks(model_, request)) {
      settings["thinking"] = {{"type", "disabled"}};
    } else if (adaptive_) {
      const std::string effort = effort_of(model_, request).value_or("high");
      settings["thinking"] = {{"type", "adaptive"}, {"display", "summarized"}};
      settings["output_config"]["effort"] = effort == "minimal" ? "low" : effort;
    } else if (const auto budget = thinking_budget(model_, request, max_tokens); budget >= kLeastBudget) {
      settings["thinking"] = {{"type", "enabled"}, {"budget_tokens", *budget}};
    }
    return settings;
  }

  std::unique_ptr<Decoder> decoder(ReplyBuilder& reply) const override { return make_anthropic_decoder(reply); }

 private:
  /// Thinking goes back unedited and in its place, even when its text is empty.
  Json reply_blocks(const Segment& segment) const {
    Json blocks = Json::array();
    auto answered = segment.calls.begin();
    for (const Block& block : segment.reply->content) {
      if (const auto* text = std::get_if<Text>(&block)) {
        if (!trim(text->text).empty()) blocks.push_back({{"type", "text"}, {"text", text->text}});
      } else if (const auto* call = std::get_if<ToolCall>(&block)) {
        blocks.push_back({{"type", "tool_use"},
                          {"id", answered->id},
                          {"name", answered->name},
                          {"input", from_raw(call->arguments)}});
        ++answered;
      } else if (const auto* thinking = std::get_if<Thinking>(&block);
                 thinking != nullptr && segment.replays_reasoning) {
        if (thinking->redacted) {
          blocks.push_back({{"type", "redacted_thinking"}, {"data", thinking->signature}});
        } else if (!thinking->signature.empty() || accepts_unsigned_thinking_) {
          blocks.push_back({{"type", "thinking"}, {"thinking", thinking->text}, {"signature", thinking->signature}});
        }
      }
    }
    return blocks;
  }

  const ModelInfo model_;
  bool adaptive_;
  bool streams_arguments_;
  bool accepts_unsigned_thinking_;
};

}  // namespace

std::unique_ptr<WireFormat> make_anthropic_format(const ModelInfo& model) {
  return std::make_unique<AnthropicFormat>(model);
}

}  // namespace piso
