#include "config/key_store.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/json_schema.hpp"
#include "base/text.hpp"
#include "config/embedded.hpp"
#include "config/folders.hpp"
#include "config/json_file.hpp"
#include "config/own_auth_file.hpp"
#include "config/unsupported.hpp"

namespace piso {
namespace {

bool is_oauth(const Json& entry) { return string_field(entry, "type") == "oauth"; }

/// To use or refresh such a login, piso would have to give itself out as another program.
std::string foreign_login(const Path& file, const std::string& provider) {
  std::string way_out = why_unsupported(provider);
  if (way_out.empty()) {
    way_out = provider == "openai"
                  ? "/login openai signs piso in with the same ChatGPT plan"
                  : fmt::format("to be billed by API key instead, use /login {} or --api-key", provider);
  }
  return fmt::format("{} has an OAuth login for {} that was issued to another program; {}", file.native(), provider,
                     way_out);
}

}  // namespace

void KeyStore::load(const Warn& warn) {
  const Json shared = read_config_file(agent_dir_ / "auth.json", Json::object(), warn);
  const Json own = read_config_file(agent_dir_.own_auth_file(), Json::object(), warn);
  stored_.clear();
  for (const auto& [provider, entry] : shared.items()) load_entry(provider, entry, false);
  for (const auto& [provider, entry] : own.items()) load_entry(provider, entry, true);
}

void KeyStore::load_entry(const std::string& provider, const Json& json, bool is_own) {
  static const Json kSchema = parse_json(embedded_file("auth.schema.json"));
  const std::string origin = is_own ? "piso/auth.json" : "auth.json";
  const Path file = agent_dir_ / origin;
  Entry& entry = stored_[provider];
  entry.obstacle.clear();
  if (const auto faults = check_schema(kSchema, Json::object({{provider, json}})); !faults.empty()) {
    entry.obstacle = fmt::format("{}: {}", file.native(), faults.front().describe());
    return;
  }
  for (const auto& [name, value] : field(json, "env").items()) entry.variables[name] = value.get<std::string>();
  if (!is_oauth(json)) {
    if (const std::string key = string_field(json, "key"); !key.empty()) {
      entry.key = Secret{key, origin, entry.variables};
    } else if (json.is_object() && !json.contains("env")) {
      entry.obstacle = fmt::format("{}: {}.key is required", file.native(), provider);
    }
  } else if (is_own) {
    entry.is_signed_in = true;
  } else if (provider == "openrouter" && !string_field(json, "access").empty()) {
    entry.key = Secret::literal(string_field(json, "access"), origin);  // That sign-in gives a lasting API key.
  } else {
    entry.obstacle = foreign_login(file, provider);
  }
}

void KeyStore::set(const std::string& provider, const std::string& key) {
  given_[provider] = Secret::literal(key, "--api-key");
}

Path KeyStore::save(const std::string& provider, const std::string& key, const Environment& variables) {
  const Secret secret = Secret::literal(std::string(trim(key)), "the key that was entered");
  if (secret.reveal().empty()) throw Error("the key is empty");
  const auto fill = [&](Json& entry) {
    if (!entry.is_object()) entry = Json::object();
    entry["type"] = "api_key";
    entry["key"] = secret.expression;
    for (const auto& [name, value] : variables) entry["env"][name] = value;
  };
  const Path shared = agent_dir_ / "auth.json";
  Json own_entry;
  const auto store = [&](Json& file) {
    // pi's login stays as it is, and piso's own file comes before it.
    fill(is_oauth(field(file, provider)) ? own_entry : file[provider]);
    chmod(shared.c_str(), 0600);  // A file that is there already keeps its mode when it is replaced.
  };
  update_json_file(real_path(shared), store, 0600);  // pi locks the file that a symlink leads to.
  if (!own_entry.is_null() || !OwnAuthFile::entry(agent_dir_, provider).is_null()) {
    OwnAuthFile(agent_dir_).put(provider, own_entry);
  }
  given_.erase(provider);
  return own_entry.is_null() ? shared : agent_dir_.own_auth_file();
}

std::optional<Path> KeyStore::forget(const std::string& provider) {
  if (!OwnAuthFile::entry(agent_dir_, provider).is_null()) {
    OwnAuthFile(agent_dir_).put(provider, nullptr);
    return agent_dir_.own_auth_file();
  }
  std::optional<Path> changed;
  update_json_file(real_path(agent_dir_ / "auth.json"), [&](Json& file) {
    if (!is_oauth(field(file, provider)) && file.erase(provider) > 0) changed = agent_dir_ / "auth.json";
  });
  return changed;
}

bool KeyStore::uses_sign_in(const Provider& provider) const {
  // A token is for the service that issued it, and OPENAI_BASE_URL may name any server.
  return !given_.contains(provider.id) && !provider.takes_any_model && stored_.contains(provider.id) &&
         stored_.at(provider.id).is_signed_in;
}

std::optional<Secret> KeyStore::find(const Provider& provider) const {
  if (given_.contains(provider.id)) return given_.at(provider.id);
  if (uses_sign_in(provider)) return Secret{"", "the sign-in in piso/auth.json"};
  if (stored_.contains(provider.id) && stored_.at(provider.id).key) return stored_.at(provider.id).key;
  if (provider.api_key) return provider.api_key;
  for (const std::string& name : provider.key_variables) {
    Secret key{'$' + name, '$' + name, variables_of(provider.id)};
    if (key.is_available()) return key;
  }
  return std::nullopt;
}

std::string KeyStore::why_unusable(const Provider& provider) const {
  if (!provider.fault.empty()) return provider.fault;
  if (std::string why = obstacle(provider.id); !why.empty()) return why;
  if (provider.needs_key() && !find(provider)) {
    return fmt::format("no API key for {}: set {}, use /login or pass --api-key", provider.id,
                       provider.key_variables.front());
  }
  const std::vector<std::string> missing = provider.missing_variables();
  if (missing.empty()) return {};
  return fmt::format("the address of {} needs {}{}: set that to a plain name, or use /login", provider.id,
                     provider.id == "azure" ? "AZURE_OPENAI_BASE_URL or " : "", join(missing, " and "));
}

std::optional<Secret> KeyStore::key_for(const Provider& provider) const {
  if (const std::string why = why_unusable(provider); !why.empty()) throw Error("{}", why);
  return find(provider);
}

bool KeyStore::can_use(const Provider& provider) const {
  if (!is_configured(provider) || !why_unusable(provider).empty()) return false;
  const auto key = find(provider);
  return !key || key->is_available();
}

bool KeyStore::is_configured(const Provider& provider) const {
  return !provider.needs_key() || !obstacle(provider.id).empty() || find(provider).has_value();
}

ProviderStatus KeyStore::status(const Provider& provider) const {
  const auto key = find(provider);
  ProviderStatus status{.id = provider.id,
                        .key_variable = provider.is_built_in() ? provider.key_variables.front() : "",
                        .key_origin = key && obstacle(provider.id).empty() ? key->origin : "",
                        .problem = why_unusable(provider),
                        .is_configured = is_configured(provider) || !provider.fault.empty(),
                        .missing_variables = provider.missing_variables()};
  if (status.problem.empty() && key && !key->is_available()) {
    status.problem = fmt::format("the key of {} in {} names a variable that is not set", provider.id, key->origin);
  }
  return status;
}

Environment KeyStore::variables_of(const std::string& provider) const {
  return stored_.contains(provider) ? stored_.at(provider).variables : Environment();
}

std::string KeyStore::obstacle(const std::string& provider) const {
  return stored_.contains(provider) && !given_.contains(provider) ? stored_.at(provider).obstacle : std::string();
}

std::vector<std::string> KeyStore::obstacles() const {
  std::vector<std::string> all;
  for (const auto& [provider, entry] : stored_) {
    if (std::string why = obstacle(provider); !why.empty()) all.push_back(std::move(why));
  }
  return all;
}

}  // namespace piso
