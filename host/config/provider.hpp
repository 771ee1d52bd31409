#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "config/catalog.hpp"
#include "config/secret.hpp"
#include "core/model_info.hpp"

namespace piso {

/// A server and its models, built up from definitions in the form of an entry of models.json.
class Provider {
 public:
  explicit Provider(std::string name) : id(std::move(name)) {}

  /// Lays a definition over the earlier ones. `origin` names it in messages.
  void define(const Json& definition, const std::string& origin);
  /// Gives it the catalog's definition. This must come before any define().
  void define_built_in(const Json& definition, std::shared_ptr<Catalog> catalog);
  /// For its address, key and headers, these come before the process's own variables.
  void set_variables(Environment variables);

  /// Worked out at the first call, so that a run which names its model never pays for the list.
  const std::vector<ModelInfo>& models() const;
  std::optional<ModelInfo> find(std::string_view model_id) const;
  /// A model that is not listed is taken to be like the catalog's preferred one, but has no prices.
  ModelInfo unlisted(std::string_view model_id) const;
  /// No value if there are no models.
  std::optional<ModelInfo> preferred() const;
  std::map<std::string, Secret> headers_for(const std::string& model_id) const;
  /// The variables that its address needs and that are not set.
  std::vector<std::string> missing_variables() const;

  bool is_built_in() const { return catalog_ != nullptr; }
  bool needs_key() const { return is_built_in() && !takes_any_model && !is_own_server_; }
  /// True of a lesser provider that no file mentions. Its variable may be set for another purpose, as HF_TOKEN often
  /// is, so any server that the user has described comes before it.
  bool is_unmentioned_minor() const { return is_built_in() && !is_major_ && definitions_.size() == 1; }

  std::string id;
  std::optional<Secret> api_key;
  std::vector<std::string> key_variables;  ///< Where a built-in provider's key is by custom. The first wins.
  std::string key_header;                  ///< As in Credentials.
  bool bearer_header = false;              ///< The key also goes out as `Authorization: Bearer`.
  bool takes_any_model = false;  ///< OPENAI_BASE_URL: nothing is known of the server, not even whether it needs a key.
  std::string fault;             ///< Why it is disabled, if it is.
  std::vector<std::string> warnings;  ///< For whoever uses it.

 private:
  struct Definition {
    RawJson json;
    std::string origin;
  };

  /// All models, or the one with the id `only`.
  std::vector<ModelInfo> build(std::string_view only) const;

  std::shared_ptr<Catalog> catalog_;
  std::vector<Definition> definitions_;
  Environment variables_;
  std::string preferred_id_;
  bool is_major_ = false;
  bool is_own_server_ = false;  ///< The user has given it both an address and models.
  mutable std::optional<std::vector<ModelInfo>> models_;
};

}  // namespace piso
