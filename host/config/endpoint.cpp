#include "config/endpoint.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/text.hpp"

namespace piso {
namespace {

std::string value_of(const std::string& name, const Environment& variables) {
  return std::string(trim(variables.contains(name) ? variables.at(name) : environment_variable(name.c_str())));
}

std::string_view without_last_slashes(std::string_view url) { return url.substr(0, url.find_last_not_of('/') + 1); }

/// Azure's portal shows a resource's address in several forms, all of which mean its v1 API.
std::string azure_base_url(const std::string& given) {
  const bool is_azure = is_in_domain(given, "openai.azure.com") || is_in_domain(given, "ai.azure.com") ||
                        is_in_domain(given, "cognitiveservices.azure.com");
  const std::string_view address = without_last_slashes(std::string_view(given).substr(0, given.find('?')));
  const std::size_t slash = std::min(address.find('/', std::string_view("https://").size()), address.size());
  const std::string_view path = address.substr(slash);
  const bool is_short_form = path.empty() || path == "/openai" || path.ends_with("/responses");
  return is_azure && is_short_form ? fmt::format("{}/openai/v1", address.substr(0, slash)) : given;
}

void complete_azure_endpoint(ModelInfo& model, const Environment& variables) {
  const std::string url = value_of("AZURE_OPENAI_BASE_URL", variables);
  if (!url.empty() && !variables_in(model.base_url).empty()) model.base_url = without_last_slashes(url);
  model.base_url = azure_base_url(model.base_url);
  if (model.api == "azure-openai-responses" && !contains(model.base_url, "?")) {
    const std::string version = value_of("AZURE_OPENAI_API_VERSION", variables);
    model.base_url += "?api-version=" + (version.empty() ? "v1" : version);
  }
  const std::string deployments = value_of("AZURE_OPENAI_DEPLOYMENT_NAME_MAP", variables);
  for (const std::string_view pair : split(deployments, ',')) {
    const std::vector<std::string_view> sides = split(pair, '=');
    if (sides.size() == 2 && trim(sides[0]) == model.id) model.deployment = trim(sides[1]);
  }
}

void apply_cache_retention(ModelInfo& model, const Environment& variables) {
  if (value_of("PI_CACHE_RETENTION", variables) != "long") return;
  model.long_cache = bool_field(from_raw(model.compat), "supportsLongCacheRetention", true);
  if (!model.long_cache || !contains(model.id, "claude")) return;
  // Anthropic bills an entry that lasts an hour at twice the price of input.
  model.price.cache_write = 2 * model.price.input;
  for (auto& [tokens, price] : model.prices_above) price.cache_write = 2 * price.input;
}

}  // namespace

bool is_in_domain(std::string_view url, std::string_view domain) {
  url.remove_prefix(std::min(url.find("://") + 3, url.size()));
  url = url.substr(0, url.find_first_of("/?#"));
  url.remove_prefix(url.rfind('@') + 1);
  return ('.' + to_lower(url.substr(0, url.find(':')))).ends_with(fmt::format(".{}", domain));
}

std::vector<std::string> variables_in(std::string_view url) {
  std::vector<std::string> names;
  for (const std::string_view part : split(url, '{')) {
    if (contains(part, "}")) names.emplace_back(part.substr(0, part.find('}')));
  }
  return names;
}

void guess_gemini_format(Json& definition) {
  if (!definition.contains("baseUrl") || definition.contains("api")) return;
  const std::string given = string_field(definition, "baseUrl");
  const std::string_view url = without_last_slashes(trim(given));
  if (url.ends_with("/v1beta") || url.ends_with("/v1alpha")) return;
  definition["api"] = "openai-completions";
  definition["fallbackApi"] = "google-generative-ai";
}

void complete_endpoint(ModelInfo& model, const Environment& variables) {
  if (model.provider == "azure" || model.api == "azure-openai-responses") complete_azure_endpoint(model, variables);
  for (const std::string& name : variables_in(model.base_url)) {
    const std::string value = value_of(name, variables);
    // Any other character could make it the address of another server.
    if (is_plain_identifier(value)) model.base_url = replace_all(model.base_url, '{' + name + '}', value);
  }
  if (model.api == "mistral-conversations") {  // pi's name for Mistral's chat completions.
    model.api = "openai-completions";
    if (!model.base_url.ends_with("/v1")) model.base_url += "/v1";
  }
  if (model.api == "google-generative-ai" && model.base_url.ends_with("/openai")) model.api = "openai-completions";
  apply_cache_retention(model, variables);
}

}  // namespace piso
