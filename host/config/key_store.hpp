#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/warn.hpp"
#include "config/model_registry.hpp"
#include "config/provider.hpp"

namespace piso {

/// Chooses a provider's key: this process's own, else piso/auth.json, else auth.json, else its definition's, else the
/// environment's. The first source that has an entry decides. If that entry cannot be used, no other key is tried, as
/// it could be billed to someone who does not expect it.
class KeyStore {
 public:
  explicit KeyStore(AgentDir agent_dir) : agent_dir_(std::move(agent_dir)) {}

  void load(const Warn& warn);
  void set(const std::string& provider, const std::string& key);
  /// These two are as in ModelRegistry. They change only the files, so load() must follow.
  Path save(const std::string& provider, const std::string& key, const Environment& variables);
  std::optional<Path> forget(const std::string& provider);

  /// Returns no value for a server that needs no key. Throws an Error that says how to give a key.
  std::optional<Secret> key_for(const Provider& provider) const;
  bool uses_sign_in(const Provider& provider) const;
  bool can_use(const Provider& provider) const;
  /// Whether the user has set the provider up at all, even in a way that does not work.
  bool is_configured(const Provider& provider) const;
  ProviderStatus status(const Provider& provider) const;
  /// The `env` of the provider's entry.
  Environment variables_of(const std::string& provider) const;

  /// Why the provider's entry in auth.json is of no use; empty if there is no such entry.
  std::string obstacle(const std::string& provider) const;
  std::vector<std::string> obstacles() const;

 private:
  struct Entry {
    std::optional<Secret> key;
    Environment variables;
    std::string obstacle;
    bool is_signed_in = false;
  };

  void load_entry(const std::string& provider, const Json& json, bool is_own);
  std::optional<Secret> find(const Provider& provider) const;
  std::string why_unusable(const Provider& provider) const;

  AgentDir agent_dir_;
  std::map<std::string, Secret> given_;
  std::map<std::string, Entry> stored_;
};

}  // namespace piso
