#include "config/key_store.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/json_schema.hpp"
#include "base/text.hpp"
#include "config/embedded.hpp"
#include "config/json_file.hpp"

namespace piso {
namespace {

bool is_oauth(const Json& entry) { return string_field(entry, "type") == "oauth"; }

bool needs_key(const Provider& provider) { return provider.is_built_in() && !provider.takes_any_model; }

Secret stored_key(const Json& entry) {
  Secret key{string_field(entry, "key"), "auth.json"};
  for (const auto& [name, value] : field(entry, "env").items()) key.variables[name] = value.get<std::string>();
  return key;
}

}  // namespace

void KeyStore::load(const Warn& warn) {
  const Json file = read_config_file(auth_file_, Json::object(), warn);
  stored_.clear();
  obstacles_.clear();
  if (file.empty()) return;
  const Json schema = parse_json(embedded_file("auth.schema.json"));
  for (const auto& [provider, entry] : file.items()) {
    if (const auto faults = check_schema(schema, Json::object({{provider, entry}})); !faults.empty()) {
      obstacles_[provider] = fmt::format("{}: {}", auth_file_.native(), faults.front().describe());
    } else if (is_oauth(entry)) {
      obstacles_[provider] = fmt::format(
          "{} has an OAuth login for {}, which piso does not support; to be billed by API key instead, pass "
          "--api-key or remove that entry",
          auth_file_.native(), provider);
    } else if (!string_field(entry, "key").empty()) {
      stored_[provider] = stored_key(entry);
    } else if (entry.is_object() && !entry.contains("env")) {
      obstacles_[provider] = fmt::format("{}: {}.key is required", auth_file_.native(), provider);
    }
  }
}

void KeyStore::set(const std::string& provider, const std::string& key) {
  given_[provider] = Secret::literal(key, "--api-key");
}

void KeyStore::save(const std::string& provider, const std::string& key) {
  const Secret secret = Secret::literal(std::string(trim(key)), "auth.json");
  if (secret.reveal().empty()) throw Error("the key is empty");
  const auto store = [&](Json& file) {
    Json& entry = file[provider];
    if (is_oauth(entry)) {
      throw Error("{} has pi's OAuth login for {}, and piso leaves that alone; use /logout in pi first",
                  auth_file_.native(), provider);
    }
    if (!entry.is_object()) entry = Json::object();
    entry["type"] = "api_key";
    entry["key"] = secret.expression;
    chmod(auth_file_.c_str(), 0600);  // A file that is there already keeps its mode when it is replaced.
  };
  update_json_file(auth_file_, store, 0600);
  given_.erase(provider);
  obstacles_.erase(provider);
  stored_[provider] = secret;
}

std::optional<Secret> KeyStore::find(const Provider& provider) const {
  if (given_.contains(provider.id)) return given_.at(provider.id);
  if (stored_.contains(provider.id)) return stored_.at(provider.id);
  if (provider.api_key) return provider.api_key;
  if (!provider.is_built_in() || environment_variable(provider.key_variable.c_str()).empty()) return std::nullopt;
  return Secret{'$' + provider.key_variable, '$' + provider.key_variable};
}

std::optional<Secret> KeyStore::key_for(const Provider& provider) const {
  if (const std::string why = obstacle(provider.id); !why.empty()) throw Error("{}", why);
  auto key = find(provider);
  if (!key && needs_key(provider)) {
    throw Error("no API key for {}: set {}, use /login or pass --api-key", provider.id, provider.key_variable);
  }
  return key;
}

bool KeyStore::can_use(const Provider& provider) const {
  if (!provider.fault.empty() || !obstacle(provider.id).empty()) return false;
  const auto key = find(provider);
  return key ? key->is_available() : !needs_key(provider);
}

bool KeyStore::is_configured(const Provider& provider) const {
  return !needs_key(provider) || obstacles_.contains(provider.id) || find(provider).has_value();
}

std::string KeyStore::obstacle(const std::string& provider) const {
  return obstacles_.contains(provider) && !given_.contains(provider) ? obstacles_.at(provider) : std::string();
}

std::vector<std::string> KeyStore::obstacles() const {
  std::vector<std::string> all;
  for (const auto& [provider, why] : obstacles_) {
    if (!given_.contains(provider)) all.push_back(why);
  }
  return all;
}

}  // namespace piso
