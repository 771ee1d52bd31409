#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/warn.hpp"
#include "config/provider.hpp"

namespace piso {

/// Chooses a provider's key: this process's own, else auth.json, else its definition's, else the environment's.
/// The first source that has an entry decides. If that entry cannot be used, no other key is tried, as it could be
/// billed to someone who does not expect it.
class KeyStore {
 public:
  explicit KeyStore(Path auth_file) : auth_file_(std::move(auth_file)) {}

  void load(const Warn& warn);
  void set(const std::string& provider, const std::string& key);
  void save(const std::string& provider, const std::string& key);

  /// No value for a server that needs none. Throws an Error that says how to give a key.
  std::optional<Secret> key_for(const Provider& provider) const;
  bool can_use(const Provider& provider) const;
  /// Whether the user has set the provider up at all, even in a way that does not work.
  bool is_configured(const Provider& provider) const;

  /// Why the provider's entry in auth.json is of no use; empty if there is no such entry.
  std::string obstacle(const std::string& provider) const;
  std::vector<std::string> obstacles() const;

 private:
  std::optional<Secret> find(const Provider& provider) const;

  Path auth_file_;
  std::map<std::string, Secret> given_;
  std::map<std::string, Secret> stored_;
  std::map<std::string, std::string> obstacles_;
};

}  // namespace piso
