// mcp.json, the user's and a trusted project's.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "mcp/support/context.hpp"

namespace mcp {

inline constexpr std::string_view kStatelessVersion = "2026-07-28";

/// From the narrowest to the widest.
enum class Exposure { Hidden, Deferred, Direct };

std::string_view name_of(Exposure exposure);

struct OAuthConfig {
  std::string client_id;
  std::string client_secret;
  std::string client_name;
  std::string client_metadata_url;
  std::string registration;  ///< auto, dcr or cimd
  std::string callback_url;
  int callback_port = 0;
  std::string scope;
  std::string metadata_url;
};

using StringMap = std::map<std::string, std::string>;

struct ServerConfig {
  std::string name;
  std::string file;  ///< The last file that has an entry for it. A change is saved there.
  bool is_project = false;
  bool enabled = true;
  std::string description;
  Millis timeout{};
  bool is_stateless = false;  ///< Skip the handshake.
  Exposure exposure = Exposure::Deferred;
  std::vector<std::pair<std::string, Exposure>> tool_exposure;

  std::vector<std::string> argv;
  StringMap environment;
  std::string cwd;

  std::string url;
  StringMap headers;  ///< By their names in lower case.
  OAuthConfig oauth;
  std::string key_provider;

  bool is_http() const { return !url.empty(); }
  bool uses_oauth() const { return is_http() && key_provider.empty() && !headers.contains("authorization"); }
  Exposure exposure_of(const std::string& tool) const;
  /// Whether any of its tools could have that exposure.
  bool may_have(Exposure wanted) const;
};

struct Configuration {
  std::vector<ServerConfig> servers;
  std::vector<std::string> errors;  ///< One for each file or entry that was skipped.
};

std::string config_file(const sdk::HostInfo& info, bool of_project);
Configuration load_configuration(const Context& context);
/// Reads one server's entry. Throws an Error that names the key at fault.
ServerConfig parse_entry(const std::string& name, const Json& entry, bool is_project);

/// Whether the settings turn off pi's own MCP, with `-builtin:mcp`.
bool is_turned_off_in_settings(const Context& context);

/// Replaces variables, or runs a `!command`. It may block.
std::string expand_value(const Context& context, const std::string& name, const std::string& expression);

}  // namespace mcp
