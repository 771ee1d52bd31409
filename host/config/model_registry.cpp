// The registry keeps its sources apart: the providers from the catalog and models.json, those of plugins, and the keys.
// assemble() puts them together after each change, and ModelSearch looks through the result. Warnings are collected
// under the lock and given after it, each only once.
#include "config/model_registry.hpp"

#include <algorithm>
#include <functional>
#include <mutex>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/utility.hpp"
#include "config/key_store.hpp"
#include "config/model_search.hpp"
#include "config/provider_files.hpp"
#include "config/unsupported.hpp"

namespace piso {
namespace {

constexpr std::string_view kMock = "mock";

/// The script that `reference` names, or `mock` for the plain mock; no value for a real model.
std::optional<std::string> mock_id(std::string_view reference, std::string_view provider) {
  if (provider.empty() && reference.starts_with("mock/")) return mock_id(reference.substr(kMock.size() + 1), kMock);
  if (provider.empty() ? reference != kMock : provider != kMock) return std::nullopt;
  return std::string(reference.empty() ? kMock : reference);
}

ModelInfo mock_model(const std::string& id) {
  return {.provider = "mock", .id = id, .name = "Offline mock", .api = "mock", .accepts_images = true};
}

void require_address(const ModelInfo& model) {
  const std::string url = to_lower(model.base_url);
  if (model.api == "plugin" || url.starts_with("http://") || url.starts_with("https://")) return;
  if (const std::string why = why_unsupported(model.provider); !why.empty()) throw Error("{}", why);
  throw Error("{} needs a baseUrl that starts with http:// or https://; see models.json or OPENAI_BASE_URL",
              model.reference());
}

}  // namespace

struct ModelRegistry::State {
  /// Runs `action` under the lock, and gives its warnings afterwards, as their receiver may call back.
  template <typename Action>
  auto locked(Action action) {
    std::vector<std::string> news;
    const ScopeExit tell([&] { std::ranges::for_each(news, warn); });
    const std::lock_guard lock(mutex);
    return action([&](const std::string& line) {
      if (told.insert(line).second) news.push_back(line);
    });
  }

  template <typename Action>
  auto searching(Action action, ModelSearch::Matching matching = ModelSearch::Matching::Part) {
    return locked([&](const Warn& note) { return action(ModelSearch(providers, keys, note, matching), note); });
  }

  ModelChoice resolve(std::string_view reference, std::string_view provider, ModelSearch::Matching matching) {
    const auto find = [&](const ModelSearch& search, const Warn& note) {
      // A provider that the user has called "mock" comes before the built-in one.
      const bool shadowed = std::ranges::count(providers, kMock, &Provider::id) > 0 && reference != kMock;
      if (const auto id = mock_id(reference, provider); id && !shadowed) return ModelChoice{mock_model(*id)};
      if (reference.empty() && provider.empty()) throw Error("the name of the model is empty");
      ModelChoice choice = search.resolve(trim(reference), provider);
      require_address(choice.model);
      mention_faults(note);
      std::ranges::for_each(search.provider(choice.model.provider).warnings, note);
      return choice;
    };
    return searching(find, matching);
  }

  /// Puts the providers together, after any of their sources has changed.
  void assemble() {
    providers = file_providers;
    for (const auto& [id, definition] : plugin_providers) {
      provider_named(providers, id).define(from_raw(definition), "a plugin");
    }
    for (Provider& provider : providers) provider.set_variables(keys.variables_of(provider.id));
    std::ranges::stable_partition(providers, std::not_fn(&Provider::is_unmentioned_minor));
  }

  /// Called once another provider has served, so that a run which needs the faulty one fails with a single line.
  void mention_faults(const Warn& note) const {
    for (const Provider& provider : providers) {
      if (!provider.fault.empty()) note(provider.fault + "; that provider is disabled");
    }
    if (!catalog->fault().empty()) note(catalog->fault());
  }

  /// A command in auth.json runs once, since it may ask for a password; one in models.json runs for each request.
  std::string reveal_key(const Secret& key, const std::stop_token& stop) {
    if (!key.is_command() || key.origin != "auth.json") return key.reveal(stop);
    const std::lock_guard lock(command_mutex);
    if (!command_outputs.contains(key.expression)) command_outputs.emplace(key.expression, key.reveal(stop));
    return command_outputs.at(key.expression);
  }

  const AgentDir agent_dir;
  const Warn warn;
  KeyStore keys;
  std::mutex mutex;
  std::set<std::string> told;
  std::shared_ptr<Catalog> catalog;
  std::vector<Provider> file_providers;
  std::map<std::string, RawJson> plugin_providers;
  std::vector<Provider> providers;
  std::mutex command_mutex;
  std::map<std::string, std::string> command_outputs;
};

ModelRegistry::ModelRegistry(AgentDir agent_dir, Warn warn)
    : state_(new State{agent_dir, std::move(warn), KeyStore(agent_dir)}) {
  reload();
}

ModelRegistry::~ModelRegistry() = default;

void ModelRegistry::reload() {
  state_->locked([&](const Warn& note) {
    auto catalog = std::make_shared<Catalog>(state_->agent_dir / "models-store.json");
    auto providers = load_providers(catalog, state_->agent_dir / "models.json", note);
    state_->keys.load(note);
    state_->catalog = std::move(catalog);
    state_->file_providers = std::move(providers);
    state_->assemble();
  });
}

std::vector<ModelInfo> ModelRegistry::available() const {
  return state_->searching([&](const ModelSearch& search, const Warn& note) {
    state_->mention_faults(note);
    return search.available();
  });
}

std::vector<std::string> ModelRegistry::providers() const {
  const std::lock_guard lock(state_->mutex);
  std::vector<std::string> ids;
  for (const Provider& provider : state_->providers) ids.push_back(provider.id);
  return ids;
}

std::string ModelRegistry::base_url_of(std::string_view provider) const {
  const std::lock_guard lock(state_->mutex);
  const auto found = std::ranges::find(state_->providers, provider, &Provider::id);
  return found != state_->providers.end() && found->fault.empty() ? found->unlisted("").base_url : "";
}

ProviderStatus ModelRegistry::status(const std::string& provider) const {
  return state_->searching([&](const ModelSearch& search, const Warn&) {
    const auto exact = std::ranges::find(state_->providers, provider, &Provider::id);
    return state_->keys.status(exact != state_->providers.end() ? *exact : search.provider(provider));
  });
}

ModelChoice ModelRegistry::resolve(std::string_view reference, std::string_view provider) const {
  return state_->resolve(reference, provider, ModelSearch::Matching::Part);
}

ModelChoice ModelRegistry::resolve_saved(std::string_view id, std::string_view provider) const {
  return state_->resolve(id, provider, ModelSearch::Matching::Whole);
}

std::vector<ModelChoice> ModelRegistry::match(const std::vector<std::string>& patterns) const {
  return state_->searching([&](const ModelSearch& search, const Warn&) { return search.match(patterns); });
}

std::optional<ModelInfo> ModelRegistry::default_model(const Settings& settings) const {
  if (!settings.default_model.empty() || !settings.default_provider.empty()) {
    return resolve_saved(settings.default_model, settings.default_provider).model;
  }
  return state_->locked([&](const Warn& note) -> std::optional<ModelInfo> {
    state_->mention_faults(note);
    std::ranges::for_each(state_->keys.obstacles(), note);
    for (const Provider& provider : state_->providers) {
      auto model = state_->keys.can_use(provider) ? provider.preferred() : std::nullopt;
      if (!model) continue;
      std::ranges::for_each(provider.warnings, note);
      return model;
    }
    return std::nullopt;
  });
}

bool ModelRegistry::has_credentials(const ModelInfo& model) const {
  if (model.api == kMock) return true;
  const std::lock_guard lock(state_->mutex);
  const auto provider = std::ranges::find(state_->providers, model.provider, &Provider::id);
  return provider != state_->providers.end() && state_->keys.can_use(*provider);
}

Credentials ModelRegistry::credentials(const ModelInfo& model, const std::stop_token& stop) const {
  if (model.api == kMock) return {};
  Credentials credentials;
  std::optional<Secret> key;
  std::map<std::string, Secret> headers;
  const bool bearer = state_->searching([&](const ModelSearch& search, const Warn&) {
    const Provider& provider = search.provider(model.provider);
    key = state_->keys.key_for(provider);
    headers = provider.headers_for(model.id);
    credentials.is_sign_in = state_->keys.uses_sign_in(provider);
    credentials.key_header = key && key->origin == "$ANTHROPIC_AUTH_TOKEN" ? "authorization" : provider.key_header;
    return provider.bearer_header;
  });

  if (key) {
    credentials.api_key = state_->reveal_key(*key, stop);
    credentials.origin = key->origin;
  }
  if (bearer && !credentials.api_key.empty()) credentials.headers["Authorization"] = "Bearer " + credentials.api_key;
  for (const auto& [name, value] : headers) credentials.headers[name] = value.reveal(stop);
  return credentials;
}

void ModelRegistry::set_api_key(const std::string& provider, const std::string& key) {
  const std::lock_guard lock(state_->mutex);
  state_->keys.set(provider, key);
}

Path ModelRegistry::save_api_key(const std::string& provider, const std::string& key, const Environment& variables) {
  return state_->locked([&](const Warn& note) {
    Path file = state_->keys.save(provider, key, variables);
    state_->keys.load(note);
    state_->assemble();
    return file;
  });
}

std::optional<Path> ModelRegistry::forget_credentials(const std::string& provider) {
  return state_->locked([&](const Warn& note) {
    std::optional<Path> file = state_->keys.forget(provider);
    state_->keys.load(note);
    state_->assemble();
    return file;
  });
}

void ModelRegistry::add_provider(const std::string& id, const Json& definition) {
  check_provider_definition(id, definition);
  const std::lock_guard lock(state_->mutex);
  state_->plugin_providers[id] = to_raw(definition);
  state_->assemble();
}

void ModelRegistry::remove_provider(const std::string& id) {
  const std::lock_guard lock(state_->mutex);
  state_->plugin_providers.erase(id);
  state_->assemble();
}

}  // namespace piso
