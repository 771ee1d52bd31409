#include "config/credential_redactor.hpp"

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "config/embedded.hpp"
#include "config/folders.hpp"
#include "config/json_file.hpp"
#include "config/secret.hpp"

namespace piso {
namespace {

constexpr std::size_t kLeastCredentialBytes = 12;

bool mentions_any(std::string_view text, std::initializer_list<std::string_view> words) {
  const std::string lower = to_lower(text);
  return std::ranges::any_of(words, [&](std::string_view word) { return contains(lower, word); });
}

bool names_credential(std::string_view name) {
  const std::string lower = to_lower(name);
  for (const std::string_view ending : {"endpoint", "url", "uri", "method", "field", "type"}) {
    if (lower.ends_with(ending)) return false;
  }
  return name == "access" || name == "refresh" ||
         mentions_any(name, {"key", "token", "secret", "password", "auth", "cookie", "credential", "verifier"});
}

/// What people write where a server needs no key. A real key may hold such a word by chance, but then has digits too.
bool is_placeholder(std::string_view value) {
  if (mentions_any(value, {"xxxxxxxx"}) || (value.starts_with('<') && value.ends_with('>'))) return true;
  return value.find_first_of("0123456789") == std::string_view::npos &&
         mentions_any(value, {"your", "placeholder", "dummy", "changeme", "needed", "required", "unused", "api_key"});
}

/// The files that hold keys or tokens: pi's, and the JSON files in piso's own folder and the folders right in it.
std::vector<Path> credential_files(const AgentDir& agent_dir) {
  std::vector<Path> files{agent_dir / "auth.json", agent_dir / "models.json", agent_dir / "mcp-auth.json"};
  for (const Path& entry : visible_entries(agent_dir / "piso")) {
    if (entry == agent_dir.cache_dir()) continue;
    for (const Path& file : is_folder(entry) ? visible_entries(entry) : std::vector{entry}) {
      if (file.extension() == ".json") files.push_back(file);
    }
  }
  return files;
}

}  // namespace

std::string CredentialRedactor::redact(std::string_view text) {
  const Lock lock(mutex_);
  if (!std::exchange(has_gathered_, true)) gather();
  for (const auto& [name, value] : std::exchange(headers_, {})) {
    if (names_credential(name) || names_with_commands_.contains(name)) keep(value);
  }
  std::string result(text);
  for (const std::string& credential : credentials_) {
    if (contains(result, credential)) result = replace_all(result, credential, "[redacted]");
  }
  return result;
}

void CredentialRedactor::add(std::string_view credential) {
  const Lock lock(mutex_);
  keep(credential);
}

void CredentialRedactor::add_header(std::string_view name, std::string_view value) {
  // It is judged later, so that a request never waits for the files to be read.
  const Lock lock(mutex_);
  headers_.emplace(name, value);
}

void CredentialRedactor::reload() {
  const Lock lock(mutex_);
  has_gathered_ = false;
}

void CredentialRedactor::gather() {
  // A file that is broken gives piso no credential, and whoever needs that file names its fault.
  for (const Path& file : credential_files(agent_dir_)) {
    try {
      gather_from(read_json_file(file).value_or(Json()), "", {});
    } catch (const Error&) {
      continue;
    }
  }
  for (const Json& provider : parse_json(embedded_file("providers.json"))) {
    // One name, or a list of them.
    for (const Json& variable : field(provider, "apiKeyVariable")) {
      keep(environment_variable(variable.get<std::string>().c_str()));
    }
  }
}

void CredentialRedactor::gather_from(const Json& value, std::string_view name, const Environment& variables) {
  if (value.is_string()) {
    const Secret secret{value.get<std::string>(), std::string(name), variables};
    if (secret.is_command()) {
      names_with_commands_.emplace(name);
    } else if (names_credential(name) && secret.is_available()) {
      try {
        keep(secret.reveal());
      } catch (const Error&) {
        keep(secret.expression);  // It has a line break, as a private key does.
      }
    }
  } else if (value.is_structured()) {
    Environment own = variables;
    for (const auto& [variable, content] : field(value, "env").items()) {
      if (content.is_string()) own[variable] = content.get<std::string>();
    }
    for (const auto& [key, inner] : value.items()) {
      gather_from(inner, value.is_array() ? name : std::string_view(key), own);
    }
  }
}

void CredentialRedactor::keep(std::string_view value) {
  value = trim(value);
  for (const std::string_view scheme : {"bearer ", "basic ", "token "}) {
    if (to_lower(value).starts_with(scheme)) value = trim(value.substr(scheme.size()));
  }
  if (value.size() >= kLeastCredentialBytes && !is_placeholder(value)) credentials_.emplace(value);
}

}  // namespace piso
