#include "config/model_search.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <optional>
#include <utility>

#include <fmt/format.h>
#include <fnmatch.h>

#include "base/error.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "config/unsupported.hpp"

namespace piso {
namespace {

using ProviderList = std::vector<const Provider*>;

struct LevelledName {
  std::string_view name;
  std::optional<ThinkingLevel> level;
};

/// `sonnet:high`. Any other suffix is part of the name, as in `qwen3:8b`.
LevelledName split_level(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const auto level = colon == std::string_view::npos ? std::nullopt : find_thinking_level(text.substr(colon + 1));
  return {level ? text.substr(0, colon) : text, level};
}

std::optional<ModelChoice> find_exact(const ProviderList& providers, std::string_view id) {
  const auto [name, level] = split_level(id);
  for (const Provider* provider : providers) {
    if (const auto model = provider->find(id)) return ModelChoice{*model};
    if (const auto model = level ? provider->find(name) : std::nullopt) return ModelChoice{*model, level};
  }
  return std::nullopt;
}

/// Of the first provider that has any, the latest model whose id or name holds `part`.
std::optional<ModelChoice> find_partial(const ProviderList& providers, std::string_view part) {
  const auto [name, level] = split_level(part);
  const std::string wanted = to_lower(name);
  const auto is_better = [&](const ModelInfo& a, const ModelInfo& b) {
    // `claude-haiku-4-5` is the alias of `claude-haiku-4-5-20251001`, and plainer than any other longer id.
    // But `claude-sonnet-5-5` is the successor of `claude-sonnet-5`.
    const auto is_variant = [](const std::string& id, const std::string& of) {
      return id.starts_with(of + '-') && id.size() > of.size() + std::string_view("-10").size();
    };
    if (is_variant(a.id, b.id) || is_variant(b.id, a.id)) return a.id.size() < b.id.size();
    return strverscmp(a.id.c_str(), b.id.c_str()) > 0;
  };
  for (const Provider* provider : providers) {
    const ModelInfo* best = nullptr;
    for (const ModelInfo& model : provider->models()) {
      if (!contains(to_lower(model.id), wanted) && !contains(to_lower(model.name), wanted)) continue;
      if (best == nullptr || is_better(model, *best)) best = &model;
    }
    if (best != nullptr) return ModelChoice{*best, level};
  }
  return std::nullopt;
}

/// `gpt` of `gpt-7-mini`.
std::string_view family_of(std::string_view id) {
  return {id.begin(), std::ranges::find_if_not(id, [](unsigned char c) { return std::isalpha(c) != 0; })};
}

bool offers_family(const Provider& provider, std::string_view id) {
  const auto is_kin = [&](const ModelInfo& model) {
    return family_of(model.id) == family_of(id) && contains(model.id, "/") == contains(id, "/");
  };
  return provider.is_built_in() && std::ranges::any_of(provider.models(), is_kin);
}

bool matches_glob(const ModelInfo& model, const std::string& glob) {
  return fnmatch(glob.c_str(), model.id.c_str(), FNM_CASEFOLD) == 0 ||
         fnmatch(glob.c_str(), model.reference().c_str(), FNM_CASEFOLD) == 0;
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& known) {
  const auto meant = nearest_spelling(typed, known);
  return meant ? fmt::format(" (did you mean {}?)", *meant) : std::string();
}

}  // namespace

ModelSearch::ModelSearch(const std::vector<Provider>& providers, const KeyStore& keys, Warn warn, Matching matching)
    : providers_(providers), keys_(keys), warn_(std::move(warn)), matching_(matching) {}

std::vector<const Provider*> ModelSearch::configured_providers() const {
  ProviderList configured;
  for (const Provider& provider : providers_) {
    if (keys_.is_configured(provider)) configured.push_back(&provider);
  }
  return configured;
}

const Provider* ModelSearch::find_provider(std::string_view id) const {
  const auto is_it = [&](const Provider& provider) { return to_lower(provider.id) == to_lower(id); };
  auto found = std::ranges::find(providers_, id, &Provider::id);
  if (found == providers_.end()) found = std::ranges::find_if(providers_, is_it);
  if (found == providers_.end() && id == "azure-openai-responses") return find_provider("azure");  // Its former name.
  return found != providers_.end() ? &*found : nullptr;
}

const Provider& ModelSearch::provider(std::string_view id) const {
  if (const Provider* found = find_provider(id)) {
    if (!found->fault.empty()) throw Error("{}", found->fault);
    return *found;
  }
  if (const std::string why = keys_.obstacle(std::string(id)); !why.empty()) throw Error("{}", why);
  if (const std::string why = why_unsupported(id); !why.empty()) throw Error("{}", why);
  std::vector<std::string> known;
  for (const Provider& provider : providers_) known.push_back(provider.id);
  throw Error("unknown provider \"{}\"{}; add it to models.json, or see piso auth list", id, suggestion(id, known));
}

std::vector<ModelInfo> ModelSearch::available() const {
  std::vector<ModelInfo> models;
  for (const Provider* provider : configured_providers()) {
    if (keys_.can_use(*provider)) models.insert(models.end(), provider->models().begin(), provider->models().end());
  }
  return models;
}

ModelChoice ModelSearch::resolve(std::string_view reference, std::string_view provider_id) const {
  if (provider_id.empty()) return resolve_anywhere(reference);
  const Provider& owner = provider(provider_id);
  const std::string prefix = owner.id + '/';
  const bool repeats_provider = reference.starts_with(prefix) && !find_exact({&owner}, reference);
  return resolve_in(owner, reference.substr(repeats_provider ? prefix.size() : 0));
}

ModelChoice ModelSearch::resolve_in(const Provider& provider, std::string_view id) const {
  if (id.empty()) {
    if (auto model = provider.preferred()) return {std::move(*model)};
    throw Error("{} lists no models; name one with --model", provider.id);
  }
  auto found = find_exact({&provider}, id);
  if (!found && !provider.takes_any_model && matching_ == Matching::Part) found = find_partial({&provider}, id);
  return found ? *found : as_given(provider, id);
}

/// The order is what matters here: a provider that the user has set up comes before one that merely lists the id, and
/// an exact id before a part of one.
ModelChoice ModelSearch::resolve_anywhere(std::string_view id) const {
  const std::size_t slash = id.find('/');
  const std::string prefix(slash == std::string_view::npos ? "" : id.substr(0, slash));
  const Provider* named = find_provider(prefix);
  const auto in_named = [&] { return resolve_in(provider(prefix), id.substr(slash + 1)); };
  if (named != nullptr ? keys_.is_configured(*named) : !keys_.obstacle(prefix).empty()) return in_named();

  const ProviderList configured = configured_providers();
  // Some ids have a slash of their own: `openai/gpt-oss-120b` may be Groq's.
  for (const Provider* provider : configured) {
    if (provider->is_unmentioned_minor()) break;  // They come last.
    if (auto found = find_exact({provider}, id)) return *found;
  }
  for (const Provider* provider : configured) {
    if (provider->takes_any_model) return as_given(*provider, id);
  }
  if (auto found = find_exact(configured, id)) return *found;
  if ((named != nullptr && !named->is_unmentioned_minor()) || !why_unsupported(prefix).empty()) return in_named();

  ProviderList all;
  for (const Provider& provider : providers_) all.push_back(&provider);
  if (auto found = matching_ == Matching::Part ? find_partial(configured, id) : std::nullopt) return *found;
  if (named != nullptr) return in_named();
  if (auto found = find_exact(all, id)) return *found;
  for (const Provider* provider : configured) {
    if (offers_family(*provider, id)) return as_given(*provider, id);
  }
  if (!prefix.empty()) return in_named();
  throw_unknown_model(id);
}

ModelChoice ModelSearch::as_given(const Provider& provider, std::string_view id) const {
  const auto [name, level] = split_level(id);
  ModelInfo model = provider.unlisted(name);
  model.reasoning = model.reasoning || level > ThinkingLevel::Off;
  if (!provider.takes_any_model && keys_.can_use(provider)) {
    warn_(fmt::format("{} does not list {}; using it with a window of {} tokens, {} thinking, and no prices",
                      provider.id, name, model.context_window, model.reasoning ? "with" : "without"));
  }
  return {model, level};
}

void ModelSearch::throw_unknown_model(std::string_view id) const {
  for (const Provider& provider : providers_) {
    if (!provider.fault.empty()) throw Error("unknown model \"{}\"; {}", id, provider.fault);
  }
  std::vector<std::string> known;
  for (const ModelInfo& model : available()) known.push_back(model.id);
  throw Error("unknown model \"{}\"{}; see --list-models, or write PROVIDER/ID for one that is not listed", id,
              suggestion(id, known));
}

std::vector<ModelChoice> ModelSearch::match(const std::vector<std::string>& patterns) const {
  std::vector<ModelChoice> choices;
  const auto add = [&](const ModelChoice& choice) {
    const auto is_same = [&](const ModelChoice& other) { return other.model.reference() == choice.model.reference(); };
    if (std::ranges::none_of(choices, is_same)) choices.push_back(choice);
  };
  for (const std::string& pattern : patterns) {
    const auto [name, level] = split_level(trim(pattern));
    if (name.find_first_of("*?[") != std::string_view::npos) {
      for (const ModelInfo& model : available()) {
        if (matches_glob(model, std::string(name))) add({model, level});
      }
    } else if (!name.empty()) {
      try {
        const ModelChoice choice = resolve_anywhere(trim(pattern));
        if (keys_.can_use(provider(choice.model.provider))) add(choice);
      } catch (const Error& error) {
        warn_(error.what());
      }
    }
  }
  return choices;
}

}  // namespace piso
