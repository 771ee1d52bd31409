#include "config/provider.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "config/endpoint.hpp"
#include "config/json_file.hpp"

namespace piso {
namespace {

constexpr std::string_view kChatCompletions = "openai-completions";

void merge_raw(RawJson& target, const Json& changes) {
  if (!changes.is_object()) return;
  Json merged = target.empty() ? Json::object() : from_raw(target);
  merged.update(changes, true);
  target = to_raw(merged);
}

/// The fields that a provider sets for all of its models.
void apply_endpoint(ModelInfo& model, const Json& json) {
  if (const std::string url(trim(string_field(json, "baseUrl"))); !url.empty()) model.base_url = url;
  while (model.base_url.ends_with('/')) model.base_url.pop_back();
  model.api = string_field(json, "api", model.api);
  model.fallback_api = string_field(json, "fallbackApi", json.contains("api") ? "" : model.fallback_api);
  merge_raw(model.compat, field(json, "compat"));
}

Cost price_from_json(const Json& cost, const Cost& base) {
  return {number_field(cost, "input", base.input), number_field(cost, "output", base.output),
          number_field(cost, "cacheRead", base.cache_read), number_field(cost, "cacheWrite", base.cache_write)};
}

void apply_model(ModelInfo& model, const Json& json) {
  apply_endpoint(model, json);
  model.name = string_field(json, "name", model.name);
  model.context_window = integer_field(json, "contextWindow", model.context_window);
  model.max_tokens = integer_field(json, "maxTokens", model.max_tokens);
  model.reasoning = bool_field(json, "reasoning", model.reasoning);
  if (json.contains("input")) model.accepts_images = std::ranges::count(strings_of(json["input"]), "image") > 0;
  const Json& cost = field(json, "cost");
  model.price = price_from_json(cost, model.price);
  if (cost.contains("tiers")) model.prices_above.clear();
  for (const Json& tier : field(cost, "tiers")) {
    model.prices_above[integer_field(tier, "inputTokensAbove")] = price_from_json(tier, model.price);
  }
  for (const auto& [name, word] : field(json, "thinkingLevelMap").items()) {
    if (const auto level = find_thinking_level(name)) {
      model.thinking_level_map[*level] = word.is_string() ? std::optional(word.get<std::string>()) : std::nullopt;
    }
  }
  merge_raw(model.sampling_params, field(json, "samplingParams"));
  for (const auto& [name, params] : field(json, "samplingParamsByThinkingLevel").items()) {
    if (const auto level = find_thinking_level(name)) merge_raw(model.sampling_params_by_level[*level], params);
  }
}

/// Each entry starts from `blank`, and replaces a model with its id. With `only`, other ids are passed over.
void add_models(std::vector<ModelInfo>& models, const Json& entries, const ModelInfo& blank, std::string_view only) {
  for (const Json& entry : entries) {
    if (!only.empty() && string_field(entry, "id") != only) continue;
    ModelInfo model = blank;
    model.id = model.name = string_field(entry, "id");
    apply_model(model, entry);
    std::erase_if(models, [&](const ModelInfo& old) { return old.id == model.id; });
    models.push_back(std::move(model));
  }
}

}  // namespace

void Provider::define(const Json& definition, const std::string& origin) {
  if (const std::string key = string_field(definition, "apiKey"); !key.empty()) api_key = Secret{key, origin};
  bearer_header = bool_field(definition, "authHeader", bearer_header);
  if (!is_major_ && definition.contains("baseUrl") && !field(definition, "models").empty()) {
    is_own_server_ = true;
    preferred_id_ = string_field(definition["models"].front(), "id");
  }
  Json layer = definition;
  if (id == "google" && !definitions_.empty()) guess_gemini_format(layer);
  definitions_.push_back({to_raw(layer), origin});
  models_.reset();
}

void Provider::define_built_in(const Json& definition, std::shared_ptr<Catalog> catalog) {
  // One name, or a list of them.
  for (const Json& name : field(definition, "apiKeyVariable")) key_variables.push_back(name.get<std::string>());
  key_header = string_field(definition, "keyHeader");
  preferred_id_ = string_field(definition, "preferredModel");
  is_major_ = bool_field(definition, "isMajor");
  catalog_ = std::move(catalog);
  definitions_.push_back({to_raw(definition), "the catalog"});
}

void Provider::set_variables(Environment variables) {
  if (api_key) api_key->variables = variables;
  variables_ = std::move(variables);
  models_.reset();
}

std::vector<ModelInfo> Provider::build(std::string_view only) const {
  std::vector<ModelInfo> models;
  ModelInfo blank{.provider = id, .api = std::string(kChatCompletions)};
  for (const Definition& definition : definitions_) {
    Json json = from_raw(definition.json);
    if (is_built_in() && &definition == &definitions_.front()) {
      json["models"] = catalog_->models(id, only, bool_field(json, "oneEndpoint"));
    }
    apply_endpoint(blank, json);
    for (ModelInfo& model : models) apply_endpoint(model, json);
    add_models(models, field(json, "models"), blank, only);
    for (ModelInfo& model : models) apply_model(model, field(field(json, "modelOverrides"), model.id));
  }
  for (ModelInfo& model : models) complete_endpoint(model, variables_);
  return models;
}

const std::vector<ModelInfo>& Provider::models() const {
  if (!models_) models_ = build({});
  return *models_;
}

std::optional<ModelInfo> Provider::find(std::string_view model_id) const {
  if (model_id.empty()) return std::nullopt;
  std::vector<ModelInfo> found = build(model_id);
  if (found.empty()) return std::nullopt;
  return std::move(found.front());
}

ModelInfo Provider::unlisted(std::string_view model_id) const {
  ModelInfo model{.provider = id, .api = std::string(kChatCompletions), .accepts_images = is_built_in()};
  model.id = model.name = model_id;
  for (const Definition& definition : definitions_) {
    const Json json = from_raw(definition.json);
    apply_endpoint(model, json);
    if (&definition == &definitions_.front() && is_built_in() && !takes_any_model && !is_own_server_) {
      for (Json& preferred : catalog_->models(id, preferred_id_, bool_field(json, "oneEndpoint"))) {
        for (const char* own : {"name", "cost", "input"}) preferred.erase(own);
        apply_model(model, preferred);
      }
    }
    apply_model(model, field(field(json, "modelOverrides"), model_id));
  }
  complete_endpoint(model, variables_);
  return model;
}

std::optional<ModelInfo> Provider::preferred() const {
  if (auto model = find(preferred_id_)) return model;
  if (models().empty()) return std::nullopt;
  return models().front();
}

std::vector<std::string> Provider::missing_variables() const {
  if (!is_built_in() || is_own_server_) return {};
  ModelInfo blank{.provider = id};
  for (const Definition& definition : definitions_) apply_endpoint(blank, from_raw(definition.json));
  complete_endpoint(blank, variables_);
  return variables_in(blank.base_url);
}

std::map<std::string, Secret> Provider::headers_for(const std::string& model_id) const {
  std::map<std::string, Secret> headers;
  for (const Definition& definition : definitions_) {
    const auto add_from = [&](const Json& owner) {
      for (const auto& [name, value] : field(owner, "headers").items()) {
        headers[name] = {value.get<std::string>(), fmt::format("the header {} of {}", name, definition.origin),
                         variables_};
      }
    };
    const Json json = from_raw(definition.json);
    add_from(json);
    for (const Json& model : field(json, "models")) {
      if (string_field(model, "id") == model_id) add_from(model);
    }
    add_from(field(field(json, "modelOverrides"), model_id));
  }
  return headers;
}

}  // namespace piso
