#include "config/provider.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "config/embedded.hpp"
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

/// pi speaks Google's and Mistral's own formats. Both companies serve chat completions beside them.
void prefer_chat_completions(ModelInfo& model) {
  const auto move_to = [&](std::string_view path) {
    if (!model.base_url.ends_with(path)) model.base_url += path;
    model.api = kChatCompletions;
    merge_raw(model.compat, {{"supportsStore", false}, {"maxTokensField", "max_tokens"}});
  };
  if (model.api == "google-generative-ai" && contains(model.base_url, "//generativelanguage.googleapis.com/")) {
    move_to("/openai");
  } else if (model.api == "mistral-conversations" && contains(model.base_url, "//api.mistral.ai")) {
    move_to("/v1");
  }
}

/// The fields that a provider sets for all of its models.
void apply_endpoint(ModelInfo& model, const Json& json) {
  model.base_url = trim(string_field(json, "baseUrl", model.base_url));
  while (model.base_url.ends_with('/')) model.base_url.pop_back();
  model.api = string_field(json, "api", model.api);
  merge_raw(model.compat, field(json, "compat"));
  prefer_chat_completions(model);
}

void apply_model(ModelInfo& model, const Json& json) {
  apply_endpoint(model, json);
  model.name = string_field(json, "name", model.name);
  model.context_window = integer_field(json, "contextWindow", model.context_window);
  model.max_tokens = integer_field(json, "maxTokens", model.max_tokens);
  model.reasoning = bool_field(json, "reasoning", model.reasoning);
  if (json.contains("input")) model.accepts_images = std::ranges::count(strings_of(json["input"]), "image") > 0;
  const Json& cost = field(json, "cost");
  model.price = {number_field(cost, "input", model.price.input), number_field(cost, "output", model.price.output),
                 number_field(cost, "cacheRead", model.price.cache_read),
                 number_field(cost, "cacheWrite", model.price.cache_write)};
  for (const auto& [name, word] : field(json, "thinkingLevelMap").items()) {
    if (const auto level = find_thinking_level(name)) {
      model.thinking_level_map[*level] = word.is_string() ? std::optional(word.get<std::string>()) : std::nullopt;
    }
  }
  merge_raw(model.sampling_params, field(json, "samplingParams"));
}

/// Each entry starts from `blank`, and replaces a model with its id.
void add_models(std::vector<ModelInfo>& models, const Json& entries, const ModelInfo& blank) {
  for (const Json& entry : entries) {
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
  definitions_.push_back({to_raw(definition), origin});
  models_.reset();
}

void Provider::define_built_in(const Json& definition) {
  key_variable = string_field(definition, "apiKeyVariable");
  preferred_id_ = string_field(definition, "preferredModel");
  define(definition, "the catalog");
}

const std::vector<ModelInfo>& Provider::models() const {
  if (models_) return *models_;
  std::vector<ModelInfo> models;
  ModelInfo blank{.provider = id, .api = std::string(kChatCompletions)};
  for (const Definition& definition : definitions_) {
    Json json = from_raw(definition.json);
    if (is_built_in() && &definition == &definitions_.front()) json["models"] = parse_json(embedded_file(id + ".json"));
    apply_endpoint(blank, json);
    for (ModelInfo& model : models) apply_endpoint(model, json);
    add_models(models, field(json, "models"), blank);
    for (ModelInfo& model : models) apply_model(model, field(field(json, "modelOverrides"), model.id));
  }
  return models_.emplace(std::move(models));
}

const ModelInfo* Provider::find(std::string_view model_id) const {
  const auto found = std::ranges::find(models(), model_id, &ModelInfo::id);
  return found != models().end() ? &*found : nullptr;
}

ModelInfo Provider::unlisted(std::string_view model_id) const {
  ModelInfo model{.provider = id, .api = std::string(kChatCompletions), .accepts_images = is_built_in()};
  model.id = model.name = model_id;
  for (const Definition& definition : definitions_) {
    const Json json = from_raw(definition.json);
    apply_endpoint(model, json);
    apply_model(model, field(field(json, "modelOverrides"), model_id));
  }
  return model;
}

const ModelInfo* Provider::preferred() const {
  if (const ModelInfo* model = find(preferred_id_)) return model;
  return models().empty() ? nullptr : &models().front();
}

std::map<std::string, Secret> Provider::headers_for(const std::string& model_id) const {
  std::map<std::string, Secret> headers;
  for (const Definition& definition : definitions_) {
    const auto add_from = [&](const Json& owner) {
      for (const auto& [name, value] : field(owner, "headers").items()) {
        headers[name] = {value.get<std::string>(), fmt::format("the header {} of {}", name, definition.origin)};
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
