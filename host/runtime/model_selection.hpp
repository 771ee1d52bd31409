#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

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
  std::shared_ptr<Model> connect(const ModelInfo& info);

 private:
  friend class Runtime;

  /// From the flags, else the session, else the settings.
  void choose_for_session();
  /// Stores the choice in the session unless it is there.
  void record();
  std::shared_ptr<Model> connection();
  void disconnect();
  const std::vector<std::string> scope() const;

  Runtime& runtime_;
  ModelRegistry registry_;
  mutable std::mutex mutex_;
  std::optional<ModelInfo> current_;
  std::string why_none_;
  ThinkingLevel wanted_thinking_ = ThinkingLevel::Medium;
  std::shared_ptr<Model> connection_;
};

}  // namespace piso
