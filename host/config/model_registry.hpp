#pragma once

#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/process.hpp"
#include "base/warn.hpp"
#include "config/agent_dir.hpp"
#include "config/refusals.hpp"
#include "config/settings.hpp"
#include "core/model_info.hpp"

namespace piso {

struct Credentials {
  std::string api_key;  ///< Empty for a server that needs none.
  std::string origin;   ///< Where the key came from, for messages: `auth.json`, `$OPENAI_API_KEY`.
  std::map<std::string, std::string> headers;
  std::string key_header;   ///< The header that carries the key as a bearer token, instead of the format's own.
  bool is_sign_in = false;  ///< The key is a token that expires. `api_key` is empty, and sign_in/tokens.hpp has it.
};

struct ProviderStatus {
  std::string id;
  std::string key_variable;  ///< Empty unless the provider is built in.
  std::string key_origin;    ///< Empty if there is no key.
  std::string problem;       ///< Why it cannot be used; empty if it can.
  bool is_configured = false;
  std::vector<std::string> missing_variables;  ///< Those that its address needs.
};

struct ModelChoice {
  ModelInfo model;
  std::optional<ThinkingLevel> thinking;
};

/// The built-in catalog under models.json, with the keys of auth.json and the environment. Thread-safe.
/// The offline mock is `mock/mock`, with the api `mock`; `mock/FILE` plays a script.
class ModelRegistry {
 public:
  /// Throws an Error if a file cannot be read. A mistake in one provider disables only that provider.
  ModelRegistry(AgentDir agent_dir, Warn warn);
  ~ModelRegistry();

  /// Reads the files again. Keeps what add_provider and set_api_key gave, and everything if it throws.
  void reload();

  /// The models that have credentials. The mock is not among them.
  std::vector<ModelInfo> available() const;
  /// The ids of all providers that take an API key, for `/login`.
  std::vector<std::string> providers() const;
  /// Empty if the provider is unknown, or has no address for all of its models.
  std::string base_url_of(std::string_view provider) const;
  /// Runs no command. Throws an Error if the provider is unknown.
  ProviderStatus status(const std::string& provider) const;

  /// What a user typed: `provider/id`, a bare id or a part of one, each with an optional `:level`. An id that a known
  /// provider does not list is used as given. Throws an Error that says what would work.
  ModelChoice resolve(std::string_view reference, std::string_view provider = {}) const;
  /// The same for an id from the settings or a session, which is never matched in part.
  ModelChoice resolve_saved(std::string_view id, std::string_view provider) const;
  /// The available models that match patterns such as `claude-*:high`, in the order of the patterns.
  std::vector<ModelChoice> match(const std::vector<std::string>& patterns) const;
  /// The settings' model, else the preferred one of the first provider with credentials. Never the mock unless named.
  /// A model that the settings name is never swapped for another: if it is unknown, this throws as resolve does.
  std::optional<ModelInfo> default_model(const Settings& settings) const;

  bool has_credentials(const ModelInfo& model) const;
  /// May run a `!command`. Throws an Error that says how to give a key, or that an OAuth login is unsupported.
  Credentials credentials(const ModelInfo& model, const std::stop_token& stop = {}) const;

  void set_api_key(const std::string& provider, const std::string& key);  ///< For this process alone.
  /// Stores the key, with the variables that the provider's address needs, and returns the file.
  Path save_api_key(const std::string& provider, const std::string& key, const Environment& variables = {});
  /// Removes the provider's stored entry that is in use, unless that is a login of pi's, and returns its file.
  std::optional<Path> forget_credentials(const std::string& provider);

  /// A plugin's provider, in the form of an entry of models.json.
  void add_provider(const std::string& id, const Json& definition);
  void remove_provider(const std::string& id);

  Refusals& refusals() { return refusals_; }

 private:
  struct State;
  std::unique_ptr<State> state_;
  Refusals refusals_;
};

}  // namespace piso
