#include "config/provider_files.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/json_schema.hpp"
#include "base/text.hpp"
#include "config/embedded.hpp"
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
  // Chat completions are what "OpenAI-compatible" servers have in common.
  openai.define({{"baseUrl", url}, {"api", "openai-completions"}}, "$OPENAI_BASE_URL");
  openai.takes_any_model = true;
}

}  // namespace

std::vector<Provider> load_providers(const Path& models_file, const Warn& warn) {
  std::vector<Provider> providers;
  const Json catalog = parse_json(embedded_file("providers.json"));
  for (const auto& [id, definition] : catalog.items()) providers.emplace_back(id).define_built_in(definition);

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
