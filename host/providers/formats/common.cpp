#include "providers/formats/common.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "config/endpoint.hpp"

namespace piso {

bool is_served_by(const ModelInfo& model, std::string_view provider, std::string_view domain) {
  return model.provider == provider || is_in_domain(model.base_url, domain);
}

const std::string& name_on_wire(const ModelInfo& model) {
  return model.deployment.empty() ? model.id : model.deployment;
}

std::optional<std::string> effort_of(const ModelInfo& model, const ModelRequest& request) {
  if (!model.reasoning) return std::nullopt;
  const ThinkingLevel level = model.clamp(request.thinking);
  if (const auto mapped = model.thinking_level_map.find(level); mapped != model.thinking_level_map.end()) {
    return mapped->second;
  }
  return level == ThinkingLevel::Off ? std::nullopt : std::optional<std::string>(name_of(level));
}

bool thinks(const ModelInfo& model, const ModelRequest& request) {
  return model.clamp(request.thinking) != ThinkingLevel::Off;
}

std::optional<std::int64_t> thinking_budget(const ModelInfo& model, const ModelRequest& request,
                                            std::int64_t max_tokens) {
  constexpr std::int64_t kLeastAnswer = 1024;
  constexpr std::array<std::int64_t, 7> kByLevel{0, 1024, 2048, 8192, 16'384, 32'768, 65'536};
  const ThinkingLevel level = model.clamp(request.thinking);
  const auto own = model.thinking_budgets.find(level);
  const std::int64_t wanted =
      own != model.thinking_budgets.end() ? own->second : kByLevel.at(static_cast<std::size_t>(level));
  const std::int64_t budget = std::min(wanted, max_tokens - std::max(kLeastAnswer, max_tokens / 4));
  return level != ThinkingLevel::Off && budget > 0 ? std::optional(budget) : std::nullopt;
}

std::optional<double> temperature_of(const ModelInfo& model, const ModelRequest& request) {
  if (!request.temperature || thinks(model, request)) return std::nullopt;
  return bool_field(from_raw(model.compat), "supportsTemperature", true) ? request.temperature : std::nullopt;
}

HttpHeaders bearer_headers(const std::string& api_key) {
  return api_key.empty() ? HttpHeaders{} : HttpHeaders{{"authorization", "Bearer " + api_key}};
}

HttpHeaders session_headers(const ModelInfo& model, const std::string& session_id) {
  if (session_id.empty()) return {};
  HttpHeaders headers;
  if (model.provider.starts_with("opencode")) headers["x-opencode-session"] = session_id;
  if (is_served_by(model, "mistral", "mistral.ai")) headers["x-affinity"] = session_id;

  const Json compat = from_raw(model.compat);
  const bool openrouter = is_served_by(model, "openrouter", "openrouter.ai");
  const bool responses = model.api == "openai-responses";
  if (!bool_field(compat, "sendSessionAffinityHeaders", openrouter || responses)) return headers;
  const std::string style = string_field(compat, "sessionAffinityFormat", openrouter ? "openrouter" : "openai");
  if (style == "openrouter") {
    headers["x-session-id"] = session_id;
    return headers;
  }
  if (!responses) headers["x-session-affinity"] = session_id;
  if (model.api == "anthropic-messages") return headers;
  headers["x-client-request-id"] = session_id;
  if (style == "openai") headers[responses ? "session-id" : "session_id"] = session_id;
  return headers;
}

Json cache_control(const ModelInfo& model) {
  Json marker{{"type", "ephemeral"}};
  if (model.long_cache) marker["ttl"] = "1h";
  return marker;
}

Content images_in(const Content& content) {
  Content images;
  std::ranges::copy_if(content, std::back_inserter(images),
                       [](const Block& block) { return std::holds_alternative<Image>(block); });
  return images;
}

Content labelled_images(const AnsweredCall& answered) {
  Content images = images_in(answered.result);
  if (!images.empty()) images.insert(images.begin(), Text{"From the result of the call " + answered.id + ":"});
  return images;
}

std::string data_url(const Image& image) { return fmt::format("data:{};base64,{}", image.mime_type, image.base64); }

Json parameters_of(const ToolSpec& tool) {
  Json schema = from_raw(tool.parameters);
  if (!schema.is_object()) schema = Json::object();
  schema.emplace("type", "object");
  schema.emplace("properties", Json::object());
  return schema;
}

Json signature_json(const std::string& signature) {
  if (!signature.starts_with('{') && !signature.starts_with('[')) return {};
  try {
    return parse_json(signature);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace piso
