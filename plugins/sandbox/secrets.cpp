#include "secrets.hpp"

#include <array>
#include <fstream>
#include <set>

#include <piso/text.hpp>
#include <unistd.h>

namespace sandbox {
namespace {

using piso::sdk::contains;

constexpr auto kSecretsInHome = std::to_array<std::string_view>({".ssh",
                                                                 ".gnupg",
                                                                 ".aws",
                                                                 ".azure",
                                                                 ".kube",
                                                                 ".docker",
                                                                 ".oci",
                                                                 ".password-store",
                                                                 ".pki",
                                                                 ".netrc",
                                                                 ".npmrc",
                                                                 ".pypirc",
                                                                 ".pgpass",
                                                                 ".my.cnf",
                                                                 ".git-credentials",
                                                                 ".vault-token",
                                                                 ".s3cfg",
                                                                 ".boto",
                                                                 ".Xauthority",
                                                                 ".bash_history",
                                                                 ".zsh_history",
                                                                 ".mozilla",
                                                                 ".thunderbird",
                                                                 ".cargo/credentials",
                                                                 ".cargo/credentials.toml",
                                                                 ".gem/credentials",
                                                                 ".terraform.d/credentials.tfrc.json",
                                                                 ".cache/huggingface/token",
                                                                 ".local/share/keyrings",
                                                                 ".local/share/kwalletd",
                                                                 ".claude/.credentials.json",
                                                                 ".claude.json",
                                                                 ".codex/auth.json",
                                                                 ".gemini/oauth_creds.json",
                                                                 ".local/share/opencode/auth.json"});
constexpr auto kSecretsInConfigHome = std::to_array<std::string_view>(
    {"gcloud", "gh", "glab-cli", "hub", "op", "rclone", "sops", "doctl", "github-copilot", "git/credentials",
     "containers/auth.json", "google-chrome", "chromium", "BraveSoftware"});
/// `piso` has the sign-ins, and other projects' files as the plugin rewind recorded them.
constexpr auto kSecretsInAgentDir =
    std::to_array<std::string_view>({"auth.json", "oauth.json", "models.json", "mcp.json", "mcp-auth.json", "piso"});
constexpr auto kVariablesThatNameSecrets =
    std::to_array({"SSH_AUTH_SOCK", "GNUPGHOME", "KUBECONFIG", "DOCKER_CONFIG", "XAUTHORITY", "XDG_RUNTIME_DIR",
                   "AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS"});

bool has_secret_name(std::string_view name) {
  constexpr auto kEndings =
      std::to_array<std::string_view>({"key", "keys", "token", "tokens", "secret", "secrets", "password", "passwd",
                                       "passphrase", "credential", "credentials", "cookie"});
  constexpr auto kWords =
      std::to_array<std::string_view>({"auth", "authorization", "pass", "pat", "pwd", "dsn", "jwt", "webhook"});
  if (name == "PWD" || name.starts_with("GIT_CONFIG_KEY_")) return false;
  const std::string lower = piso::sdk::to_lower(name);
  return std::ranges::any_of(piso::sdk::split(lower, '_'), [&](std::string_view word) {
    return std::ranges::count(kWords, word) > 0 ||
           std::ranges::any_of(kEndings, [&](std::string_view ending) { return word.ends_with(ending); });
  });
}

bool has_secret_value(std::string_view value) {
  constexpr auto kPrefixes = std::to_array<std::string_view>(
      {"sk-", "ghp_", "gho_", "github_pat_", "glpat-", "xoxb-", "AKIA", "AIza", "-----BEGIN"});
  if (std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return value.starts_with(prefix); })) return true;
  const std::size_t scheme = value.find("://");
  if (scheme == std::string_view::npos) return false;
  const std::string_view rest = value.substr(scheme + 3);
  return contains(rest.substr(0, rest.find('/')), "@");  // An address with a password in it.
}

}  // namespace

std::vector<Path> secret_paths(const Path& home, const Path& agent_dir) {
  std::vector<Path> paths;
  for (const std::string_view name : kSecretsInHome) paths.push_back(home / name);
  for (const Path& folder : std::set<Path>{home / ".config", variable("XDG_CONFIG_HOME")}) {
    if (folder.empty()) continue;
    for (const std::string_view name : kSecretsInConfigHome) paths.push_back(folder / name);
  }
  for (const Path& folder : std::set{agent_dir, home / ".pi/agent"}) {
    for (const std::string_view name : kSecretsInAgentDir) paths.push_back(folder / name);
  }
  for (const char* name : kVariablesThatNameSecrets) {
    if (const Path path = variable(name); path.is_absolute()) paths.push_back(path);
  }
  constexpr std::string_view kSocketScheme = "unix://";
  if (const std::string docker = variable("DOCKER_HOST"); docker.starts_with(kSocketScheme)) {
    paths.emplace_back(docker.substr(kSocketScheme.size()));
  }
  return paths;
}

std::vector<Path> open_sockets() {
  std::set<std::string> names;
  std::ifstream table("/proc/net/unix");
  for (std::string line; std::getline(table, line);) {
    if (const std::size_t start = line.find(" /"); start != std::string::npos) names.insert(line.substr(start + 1));
  }
  std::vector<Path> sockets;
  std::error_code ignored;
  std::ranges::copy_if(names, std::back_inserter(sockets),
                       [&](const auto& name) { return fs::is_socket(name, ignored); });
  return sockets;
}

std::vector<std::string> secret_variables(const std::function<bool(const std::string&)>& is_known_secret) {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    const std::size_t equals = text.find('=');
    const std::string name = text.substr(0, equals);
    const std::string value = text.substr(equals + 1);
    if (has_secret_name(name) || has_secret_value(value) || is_known_secret(value)) names.push_back(name);
  }
  return names;
}

}  // namespace sandbox
