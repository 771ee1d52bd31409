#include "config/provider_files.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/json_schema.hpp"
#include "base/text.hpp"
#include "config/embedded.hpp"
#include "config/endpoint.hpp"
#include "config/json_file.hpp"

namespace piso {
namespace {

Json models_schema() { return parse_json(embedded_file("models.schema.json")); }

/// Empty if there is none.
std::string first_fault(const Json& schema, const std::string& id, const Json& definition) {
  Json document;
  document["providers"][id] = definition;
  const auto faults = check_schema(schema, document);
  return faults.empty() ? std::string() : faults.front().describe();
}

void apply_openai_base_url(Provider& openai) {
  const std::string url(trim(environment_variable("OPENAI_BASE_URL")));
  if (url.empty() || url.starts_with("https://api.openai.com/")) return;
  openai.define({{"baseUrl", url}}, "$OPENAI_BASE_URL");
  if (is_in_domain(url, "api.openai.com")) return;  // One of its regions.
  // Chat completions are what "OpenAI-compatible" servers have in common.
  openai.define({{"api", "openai-completions"}, {"fallbackApi", "openai-responses"}}, "$OPENAI_BASE_URL");
  openai.takes_any_model = true;
}

/// Adds the keys of a provider or a model that have no effect. A switch that is off asks for nothing.
void add_unused_keys(std::set<std::string>& keys, const Json& schema, const Json& owner) {
  constexpr std::array<std::string_view, 10> kThinkingFormats{
      "openai", "string-thinking", "openrouter",        "deepseek", "together", "baseten", "zai",
      "qwen",   "chat-template",   "qwen-chat-template"};
  const Json& compat = field(owner, "compat");
  for (const auto& [key, value] : compat.items()) {
    if (value != false && !schema["$defs"]["compat"]["properties"].contains(key)) keys.insert("compat." + key);
  }
  const std::string format = string_field(compat, "thinkingFormat", "openai");
  if (std::ranges::count(kThinkingFormats, format) == 0) {
    keys.insert(fmt::format("compat.thinkingFormat \"{}\"", format));
  }
  for (const char* key : {"oauth", "inputLimits", "promptCache"}) {
    if (owner.contains(key)) keys.insert(key);
  }
  for (const char* group : {"models", "modelOverrides"}) {
    for (const Json& model : field(owner, group)) add_unused_keys(keys, schema, model);
  }
}

}  // namespace

std::vector<Provider> load_providers(const std::shared_ptr<Catalog>& catalog, const Path& models_file,
                                     const Warn& warn) {
  std::vector<Provider> providers;
  const Json built_in = parse_json(embedded_file("providers.json"));
  providers.reserve(built_in.size());
  for (const auto& [id, definition] : built_in.items()) providers.emplace_back(id).define_built_in(definition, catalog);

  const Json file = read_config_file(models_file, Json::object(), warn);
  const Json& entries = field(file, "providers");
  if (file.contains("providers") && !entries.is_object()) {
    throw Error("{}: providers must be an object, with a key for each provider", models_file.native());
  }
  if (!field(entries, "openai").contains("baseUrl")) apply_openai_base_url(provider_named(providers, "openai"));
  if (file.empty()) return providers;

  const Json schema = models_schema();
  for (const auto& [id, definition] : entries.items()) {
    Provider& provider = provider_named(providers, id);
    if (const std::string fault = first_fault(schema, id, definition); !fault.empty()) {
      provider.fault = fmt::format("{}: {}", models_file.native(), fault);
    } else {
      provider.define(definition, "models.json");
      std::set<std::string> unused;
      add_unused_keys(unused, schema, definition);
      if (unused.empty()) continue;
      provider.warnings.push_back(fmt::format("{}: for {}, piso ignores {}", models_file.native(), id,
                                              join(std::vector(unused.begin(), unused.end()), ", ")));
    }
  }
  for (const SchemaFault& fault : misspelt_keys(schema, file)) {
    warn(fmt::format("{}: {}", models_file.native(), fault.describe()));
  }
  return providers;
}

void check_provider_definition(const std::string& id, const Json& definition) {
  if (const std::string fault = first_fault(models_schema(), id, definition); !fault.empty()) throw Error("{}", fault);
}

Provider& provider_named(std::vector<Provider>& providers, const std::string& id) {
  const auto found = std::ranges::find(providers, id, &Provider::id);
  return found != providers.end() ? *found : providers.emplace_back(id);
}

}  // namespace piso
