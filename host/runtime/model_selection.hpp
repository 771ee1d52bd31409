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
  /// Returns the current model. If there is none, throws an Error that says how to configure one.
  ModelInfo required() const;
  /// Throws if the model has no credentials.
  void select(const ModelChoice& choice, const std::string& source = "set");
  /// Selects and returns the next (1) or previous (-1) candidate. Returns no value if there is no other.
  std::optional<ModelInfo> cycle(int step);
  /// Returns the models of `--models` or `enabledModels`, or all available ones if neither is set.
  std::vector<ModelChoice> candidates() const;
  /// Whether `--models` or `enabledModels` limits the candidates.
  bool is_scoped() const;

  ThinkingLevel thinking() const;
  void set_thinking(ThinkingLevel level);
  /// Moves on to the model's next level and returns it. Returns no value if the model does not think.
  std::optional<ThinkingLevel> cycle_thinking();

  /// Makes a new connection, for a conversation beside the session's.
  std::shared_ptr<Model> connect(ModelInfo info);
  /// Like connect(), but if `info` is the session's own mock, that is shared, so that its script does not start again.
  std::shared_ptr<Model> connect_for_one_call(ModelInfo info);
  /// Returns the session's own connection. Throws like required(), and if the model has no credentials.
  std::shared_ptr<Model> connection();

  /// Gives `--api-key` to the provider that the flags or the settings name, the first time that it is called. No
  /// session and no later choice can move the key to another.
  void bind_flag_key();
  /// Returns the provider that got `--api-key`, or an empty string.
  std::string flag_key_provider() const { return flag_key_provider_.get().value_or(""); }

  /// Takes the model from the first that names one: the flags, the session, the settings, `fallback`. Throws only if a
  /// flag names an unknown model.
  SessionModel choose_for(const Session& session, std::optional<ModelInfo> fallback);
  /// After a change of session, announces the current model on the bus if it differs from `previous`.
  void announce_restored(std::optional<ModelInfo> previous);
  /// Appends the model and the thinking level to the session, unless they are already its latest.
  void record();
  /// Reads the models' files again and updates the current model, or chooses one if the session has none.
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
