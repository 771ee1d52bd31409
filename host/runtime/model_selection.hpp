#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "config/credential_redactor.hpp"
#include "config/model_registry.hpp"
#include "core/model.hpp"

namespace piso {

class Runtime;

/// The model and thinking level of the session. Thread-safe. A change is stored in the session, announced on the bus,
/// and takes effect with the next request.
class ModelSelection {
 public:
  explicit ModelSelection(Runtime& runtime);

  ModelRegistry& registry() { return registry_; }
  CredentialRedactor& redactor() { return redactor_; }

  std::optional<ModelInfo> current() const;
  /// Throws an Error that says how to configure a model.
  ModelInfo required() const;
  /// Throws if the model has no credentials.
  void select(const ModelChoice& choice, const std::string& source = "set");
  /// The next (1) or previous (-1) of the candidates; no value if there is no other.
  std::optional<ModelInfo> cycle(int step);
  /// Those of `--models` or `enabledModels`, else all that are available.
  std::vector<ModelChoice> candidates() const;
  bool is_scoped() const;

  ThinkingLevel thinking() const;
  void set_thinking(ThinkingLevel level);
  /// No value if the model does not think.
  std::optional<ThinkingLevel> cycle_thinking();

  /// A connection of its own, for a conversation beside the session's.
  std::shared_ptr<Model> connect(ModelInfo info);
  /// The session's own connection. Throws like required(), and if the model has no credentials.
  std::shared_ptr<Model> connection();

  /// From the flags, else the session, else the settings. Throws only if a flag names an unknown model.
  void choose_for_session();
  /// Goes back to what a resumed session used, unless a flag has chosen.
  void restore();
  /// Stores the choice in the session unless it is there.
  void record();
  /// Takes up changes to the models' files and to the settings.
  void refresh();
  /// Drops the connection, which may be a plugin's.
  void disconnect();

 private:
  std::vector<std::string> scope() const;
  ThinkingLevel wanted_thinking() const;
  std::optional<ModelChoice> choice_of_flags();
  std::optional<ModelChoice> choice_of_session() const;
  std::optional<ModelChoice> choice_of_settings();
  Credentials credentials_for(const ModelInfo& model);
  void require_credentials(const ModelInfo& model) const;

  Runtime& runtime_;
  ModelRegistry registry_;
  CredentialRedactor redactor_;
  mutable std::mutex mutex_;
  std::optional<ModelInfo> current_;
  std::string why_none_;
  ThinkingLevel wanted_thinking_ = ThinkingLevel::Medium;
  std::shared_ptr<Model> connection_;
};

}  // namespace piso
