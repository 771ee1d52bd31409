#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/credential_redactor.hpp"
#include "config/model_registry.hpp"
#include "core/model.hpp"
#include "runtime/lifetimes.hpp"

namespace piso {

/// Chooses the model and thinking level of the current session, and connects to models. A change is stored in the
/// session, announced on the bus, and takes effect with the next request. Thread-safe.
class ModelSelection {
 public:
  ModelSelection(ProcessState& process, const CurrentConfiguration& configuration, const CurrentSession& session);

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
  /// The same for a single call, but a mock's script goes on from where the session is in it.
  std::shared_ptr<Model> connect_for_one_call(ModelInfo info);
  /// The session's own connection. Throws like required(), and if the model has no credentials.
  std::shared_ptr<Model> connection();

  /// Gives `--api-key` to the provider that the flags or the settings name, the first time that it is called. No
  /// session and no later choice can move the key to another.
  void bind_flag_key();
  /// The provider that has that key; empty if none has.
  std::string flag_key_provider() const { return flag_key_provider_.get().value_or(""); }

  /// From the flags, else the session, else the settings, else `fallback`. Throws only if a flag names an unknown
  /// model.
  SessionModel choose_for(const Session& session, std::optional<ModelInfo> fallback);
  /// Tells of the current model, if a change of session has made it another than `previous`.
  void announce_restored(std::optional<ModelInfo> previous);
  /// Stores the choice in the session unless it is there.
  void record();
  /// Takes up changes to the models' files and to the settings.
  void refresh();
  /// Drops the connection, which may be a plugin's.
  void disconnect();

 private:
  std::vector<std::string> scope() const;
  SessionModel state() const { return session_.get()->model.get(); }
  std::optional<ModelChoice> choice_of_flags() const;
  std::optional<ModelChoice> choice_of_session(const Session& session) const;
  std::optional<ModelChoice> choice_of_settings(std::string& why_none) const;
  Credentials credentials_for(const ModelInfo& model, const std::stop_token& stop);
  /// Empty unless PISO_DEBUG is set.
  std::function<void(const std::string&)> debug_log();
  void require_credentials(const ModelInfo& model) const;

  ProcessState& process_;
  const CurrentConfiguration& configuration_;
  const CurrentSession& session_;
  ModelRegistry registry_;
  CredentialRedactor redactor_;
  Guarded<std::optional<std::string>> flag_key_provider_;  ///< No value until bind_flag_key().
};

}  // namespace piso
