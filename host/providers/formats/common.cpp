#include "providers/formats/common.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace piso {

bool is_served_by(const ModelInfo& model, std::string_view provider, std::string_view domain) {
  // Not by origin_of(), which would wait for libcurl before the session could go on.
  std::string_view server = model.base_url;
  server.remove_prefix(std::min(server.find("://") + 3, server.size()));
  server = server.substr(0, server.find_first_of("/?#"));
  server.remove_prefix(server.rfind('@') + 1);
  return model.provider == provider ||
         ('.' + to_lower(server.substr(0, server.find(':')))).ends_with(fmt::format(".{}", domain));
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

std::optional<double> temperature_of(const ModelInfo& model, const ModelRequest& request) {
  if (!request.temperature || thinks(model, request)) return std::nullopt;
  return bool_field(from_raw(model.compat), "supportsTemperature", true) ? request.temperature : std::nullopt;
}

HttpHeaders bearer_headers(const std::string& api_key) {
  return api_key.empty() ? HttpHeaders{} : HttpHeaders{{"authorization", "Bearer " + api_key}};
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
