#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/key_store.hpp"
#include "config/model_registry.hpp"

namespace piso {

/// Finds the model that a user means.
class ModelSearch {
 public:
  /// Whether a part of an id is enough to name a model.
  enum class Matching { Part, Whole };

  ModelSearch(const std::vector<Provider>& providers, const KeyStore& keys, Warn warn, Matching matching);

  /// As ModelRegistry::resolve and ModelRegistry::match.
  ModelChoice resolve(std::string_view reference, std::string_view provider) const;
  std::vector<ModelChoice> match(const std::vector<std::string>& patterns) const;

  /// Throws an Error if it is unknown or disabled.
  const Provider& provider(std::string_view id) const;
  std::vector<ModelInfo> available() const;

 private:
  std::vector<const Provider*> configured_providers() const;
  const Provider* find_provider(std::string_view id) const;
  ModelChoice resolve_in(const Provider& provider, std::string_view id) const;
  ModelChoice resolve_anywhere(std::string_view id) const;
  ModelChoice as_given(const Provider& provider, std::string_view id) const;
  [[noreturn]] void throw_unknown_model(std::string_view id) const;

  const std::vector<Provider>& providers_;
  const KeyStore& keys_;
  Warn warn_;
  Matching matching_;
};

}  // namespace piso
