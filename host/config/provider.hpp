#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "config/secret.hpp"
#include "core/model_info.hpp"

namespace piso {

/// A server and its models, built up from definitions in the form of an entry of models.json.
class Provider {
 public:
  explicit Provider(std::string name) : id(std::move(name)) {}

  /// Lays a definition over the earlier ones. `origin` names it in messages.
  void define(const Json& definition, const std::string& origin);
  /// The catalog's entry, which comes first.
  void define_built_in(const Json& definition);

  /// Worked out at the first call, so that a run pays only for the provider that it uses.
  const std::vector<ModelInfo>& models() const;
  const ModelInfo* find(std::string_view model_id) const;
  /// What is assumed of a model that is not listed.
  ModelInfo unlisted(std::string_view model_id) const;
  /// Null if there are no models.
  const ModelInfo* preferred() const;
  std::map<std::string, Secret> headers_for(const std::string& model_id) const;

  bool is_built_in() const { return !key_variable.empty(); }

  std::string id;
  std::optional<Secret> api_key;
  std::string key_variable;      ///< Where a built-in provider's key is by custom.
  bool bearer_header = false;    ///< The key also goes out as `Authorization: Bearer`.
  bool takes_any_model = false;  ///< OPENAI_BASE_URL: nothing is known of the server, not even whether it needs a key.
  std::string fault;             ///< Why it is disabled, if it is.

 private:
  struct Definition {
    RawJson json;
    std::string origin;
  };

  std::vector<Definition> definitions_;
  std::string preferred_id_;
  mutable std::optional<std::vector<ModelInfo>> models_;
};

}  // namespace piso
