// Requests in Gemini's own format. Any part of a reply may carry a signature, which goes back on the same part.
#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"
#include "providers/formats/common.hpp"
#include "providers/formats/formats.hpp"
#include "providers/http/url.hpp"

namespace piso {
namespace {

/// Gemini 3 brought thinking levels, ids of calls, images in results, and a check of the signatures.
bool is_before_gemini_3(std::string_view id) {
  constexpr std::string_view kFamily = "gemini-";
  const std::size_t at = id.find(kFamily);
  if (at == std::string_view::npos) return !contains(id, "gemma-4");
  int generation = 3;  // That of an alias such as gemini-flash-latest.
  std::from_chars(id.data() + at + kFamily.size(), id.data() + id.size(), generation);
  return generation < 3;
}

Json gemini_parts(const Content& content) {
  Json parts = Json::array();
  for (const Block& block : content) {
    if (const auto* image = std::get_if<Image>(&block)) {
      parts.push_back({{"inlineData", {{"mimeType", image->mime_type}, {"data", image->base64}}}});
    } else {
      parts.push_back({{"text", std::get<Text>(block).text}});
    }
  }
  return parts;
}

class GeminiFormat final : public WireFormat {
 public:
  explicit GeminiFormat(const ModelInfo& model) : model_(model), is_early_(is_before_gemini_3(model.id)) {}

  std::string url() const override {
    const std::string_view name = std::string_view(model_.id).substr(model_.id.starts_with("models/") ? 7 : 0);
    const std::string address = append_path(model_.base_url, fmt::format("/models/{}:streamGenerateContent", name));
    return address + (contains(address, "?") ? "&alt=sse" : "?alt=sse");
  }

  HttpHeaders headers(const std::string& api_key) const override {
    return api_key.empty() ? HttpHeaders{} : HttpHeaders{{"x-goog-api-key", api_key}};
  }

  Json preamble(const ModelRequest& request) const override {
    Json body = Json::object();
    if (!trim(request.system_prompt).empty()) {
      body["systemInstruction"]["parts"] = gemini_parts({Text{request.system_prompt}});
    }
    for (const ToolSpec& tool : request.tools) {
      body["tools"][0]["functionDeclarations"].push_back(
          {{"name", tool.name}, {"description", tool.description}, {"parametersJsonSchema", parameters_of(tool)}});
    }
    body["contents"] = Json::array();
    return body;
  }

  Json encode(const Segment& segment) const override {
    Json items = Json::array();
    const auto add = [&items](std::string_view role, Json parts) {
      if (!parts.empty()) items.push_back({{"role", role}, {"parts", std::move(parts)}});
    };
    if (segment.reply != nullptr) add("model", reply_parts(segment));
    add("user", result_parts(segment.calls));
    for (const AnsweredCall& answered : segment.calls) {
      if (is_early_) add("user", gemini_parts(labelled_images(answered)));
    }
    for (const Content& input : segment.inputs) add("user", gemini_parts(input));
    return items;
  }

  Json settings(const ModelRequest& request, std::int64_t max_tokens) const override {
    Json config{{"maxOutputTokens", max_tokens}};
    if (const auto temperature = temperature_of(model_, request)) config["temperature"] = *temperature;
    if (!request.reply_schema.empty()) {
      config["responseMimeType"] = "application/json";
      config["responseJsonSchema"] = from_raw(request.reply_schema);
    }
    if (model_.reasoning) config["thinkingConfig"] = thinking_config(request, max_tokens);

    Json settings{{"generationConfig", std::move(config)}};
    if (!request.forced_tool.empty()) {
      Json& choice = settings["toolConfig"]["functionCallingConfig"];
      choice["mode"] = "ANY";
      if (request.forced_tool != kAnyTool) choice["allowedFunctionNames"].push_back(request.forced_tool);
    }
    return settings;
  }

  Json& sampling_fields(Json& settings) const override { return settings["generationConfig"]; }

  std::unique_ptr<Decoder> decoder(ReplyBuilder& reply) const override { return make_gemini_decoder(reply); }

 private:
  Json thinking_config(const ModelRequest& request, std::int64_t max_tokens) const {
    constexpr std::int64_t kLeastOfPro = 128;  // It cannot do without thinking.
    constexpr std::int64_t kMostOfFlash = 24'576;
    if (!thinks(model_, request)) return {{"thinkingBudget", contains(model_.id, "2.5-pro") ? kLeastOfPro : 0}};
    if (is_early_) {
      const std::int64_t budget = thinking_budget(model_, request, max_tokens).value_or(512);
      return {{"includeThoughts", true}, {"thinkingBudget", std::min(budget, kMostOfFlash)}};
    }
    std::string level = effort_of(model_, request).value_or("high");
    std::ranges::transform(level, level.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
    return {{"includeThoughts", true}, {"thinkingLevel", level}};
  }

  Json reply_parts(const Segment& segment) const {
    Json parts = Json::array();
    const auto add = [&](Json part, const std::string& signature) {
      if (segment.replays_reasoning && !signature.empty()) part["thoughtSignature"] = signature;
      if (part.contains("thoughtSignature") || !trim(string_field(part, "text", "a call")).empty()) {
        parts.push_back(std::move(part));
      }
    };
    auto answered = segment.calls.begin();
    for (const Block& block : segment.reply->content) {
      if (const auto* text = std::get_if<Text>(&block)) {
        add({{"text", text->text}}, text->signature);
      } else if (const auto* thinking = std::get_if<Thinking>(&block);
                 thinking != nullptr && segment.replays_reasoning) {
        add({{"thought", true}, {"text", thinking->text}}, thinking->signature);
      } else if (const auto* call = std::get_if<ToolCall>(&block)) {
        Json function{{"name", answered->name}, {"args", from_raw(call->arguments)}};
        if (!is_early_) function["id"] = answered->id;
        add({{"functionCall", std::move(function)}}, call->signature);
        if (!is_early_ && answered == segment.calls.begin()) {
          parts.back().emplace("thoughtSignature", kStandInSignature);
        }
        ++answered;
      }
    }
    return parts;
  }

  Json result_parts(const std::vector<AnsweredCall>& calls) const {
    Json parts = Json::array();
    for (const AnsweredCall& answered : calls) {
      const std::string text = text_of(answered.result);
      Json result{{"name", answered.name}};
      result["response"][answered.is_error ? "error" : "output"] = text.empty() ? "(an image)" : text;
      if (!is_early_) {
        result["id"] = answered.id;
        if (const Content images = images_in(answered.result); !images.empty()) result["parts"] = gemini_parts(images);
      }
      parts.push_back({{"functionResponse", std::move(result)}});
    }
    return parts;
  }

  const ModelInfo model_;
  const bool is_early_;
};

}  // namespace

std::unique_ptr<WireFormat> make_gemini_format(const ModelInfo& model) { return std::make_unique<GeminiFormat>(model); }

}  // namespace piso
