#include "mcp/config/config.hpp"

#include <algorithm>
#include <cstdlib>

#include <fnmatch.h>
#include <unistd.h>

#include "mcp/support/bytes.hpp"
#include "mcp/support/url.hpp"

namespace mcp {
namespace {

std::string text_setting(const Json& object, std::string_view key) {
  if (!object[key].is_null() && !object[key].is_string()) fail("{} must be a string", key);
  return object[key].string();
}

Json object_setting(const Json& object, std::string_view key) {
  if (!object[key].is_null() && !object[key].is_object()) fail("{} must be an object", key);
  return object[key];
}

StringMap map_setting(const Json& entry, std::string_view key) {
  StringMap map;
  for (const auto& [name, value] : object_setting(entry, key).members()) {
    if (!value.is_string()) fail("{}.{} must be a string", key, shown(name));
    map[name] = value.string();
  }
  return map;
}

Exposure parse_exposure(const Json& value) {
  const std::string name = value.string();
  if (name == "direct") return Exposure::Direct;
  if (name == "hidden") return Exposure::Hidden;
  if (name == "deferred" || name == "codemode" || name == "codemode-deferred") return Exposure::Deferred;
  fail("an exposure must be direct, deferred, codemode or hidden, not {}", shown(value.text()));
}

std::string with_home(const std::string& path) {
  const char* const home = std::getenv("HOME");
  return home != nullptr && (path == "~" || path.starts_with("~/")) ? home + path.substr(1) : path;
}

/// The keys that a project may change in a server of the user's.
void read_choices(ServerConfig& server, const Json& entry) {
  if (entry.contains("enabled") && !entry["enabled"].is_boolean()) fail("enabled must be true or false");
  server.enabled = entry["enabled"].boolean(server.enabled);
  if (entry.contains("exposure")) server.exposure = parse_exposure(entry["exposure"]);
  if (entry.contains("toolExposure")) server.tool_exposure.clear();
  for (const auto& [pattern, value] : object_setting(entry, "toolExposure").members()) {
    server.tool_exposure.emplace_back(pattern, parse_exposure(value));
  }
}

void read_program(ServerConfig& server, const Json& entry) {
  const std::string command = text_setting(entry, "command");
  if (command.empty()) fail("it needs a command or a url");
  server.argv = {with_home(command)};
  if (entry.contains("args") && !entry["args"].is_array()) fail("args must be a list of strings");
  for (const Json& argument : entry["args"].items()) {
    if (!argument.is_string()) fail("args must be a list of strings");
    server.argv.push_back(with_home(argument.string()));
  }
  server.environment = map_setting(entry, "env");
  server.cwd = with_home(text_setting(entry, "cwd"));
}

OAuthConfig read_oauth(const Json& json) {
  const Json port = json["callbackPort"];
  if (!port.is_null() && (port.integer() < 1 || port.integer() > 65'535)) fail("callbackPort must be from 1 to 65535");
  OAuthConfig oauth{.client_id = text_setting(json, "clientId"),
                    .client_secret = text_setting(json, "clientSecret"),
                    .client_name = text_setting(json, "clientName"),
                    .client_metadata_url = text_setting(json, "clientMetadataUrl"),
                    .registration = json["clientRegistration"].string("auto"),
                    .callback_url = text_setting(json, "callbackUrl"),
                    .callback_port = static_cast<int>(port.integer()),
                    .scope = text_setting(json, "scope"),
                    .metadata_url = text_setting(json, "authServerMetadataUrl")};
  if (oauth.registration != "auto" && oauth.registration != "dcr" && oauth.registration != "cimd") {
    fail("clientRegistration must be auto, dcr or cimd");
  }
  const std::optional<Url> callback = Url::parse(oauth.callback_url);
  if (!oauth.callback_url.empty() && !(callback && callback->is_loopback() && callback->origin.starts_with("http:"))) {
    fail("callbackUrl must be an http address on this machine");
  }
  return oauth;
}

void read_remote(ServerConfig& server, const Json& entry) {
  server.url = text_setting(entry, "url");
  if (!Url::parse(server.url)) fail("url must be an http or https address, with no user name in it");
  for (const auto& [name, value] : map_setting(entry, "headers")) server.headers[sdk::to_lower(name)] = value;
  server.oauth = read_oauth(object_setting(entry, "oauth"));
  server.key_provider = text_setting(object_setting(entry, "auth"), "provider");
  if (server.key_provider.empty()) return;
  if (server.is_project) fail("auth is allowed only in your own mcp.json");
  if (!is_safe_for_secrets(server.url)) fail("auth needs an https url, or one on this machine");
}

bool is_patch(const Json& entry) {
  return entry.is_object() && !entry.contains("command") && !entry.contains("url") && !entry.contains("type");
}

ServerConfig patched(ServerConfig server, const Json& patch) {
  for (const auto& [key, value] : patch.members()) {
    if (key != "enabled" && key != "exposure" && key != "toolExposure") {
      fail("without a command or a url it may have only enabled, exposure and toolExposure, not {}", shown(key));
    }
  }
  read_choices(server, patch);
  return server;
}

void add_entry(std::vector<ServerConfig>& servers, const Json::Member& entry, const std::string& file,
               bool is_project) {
  const auto earlier = std::ranges::find_if(servers, [&](const ServerConfig& other) {
    return sdk::replace_all(other.name, "-", "_") == sdk::replace_all(entry.key, "-", "_");
  });
  const bool is_known = earlier != servers.end();
  if (is_known && earlier->name != entry.key) fail("its tools would have the same names as those of {}", earlier->name);
  ServerConfig server = is_project && is_known && is_patch(entry.value)
                            ? patched(*earlier, entry.value)
                            : parse_entry(entry.key, entry.value, is_project);
  server.file = file;
  if (is_known) {
    *earlier = std::move(server);
  } else {
    servers.push_back(std::move(server));
  }
}

void add_file(Configuration& configuration, const Context& context, bool is_project) try {
  const std::string file = config_file(context.info, is_project);
  if (access(file.c_str(), F_OK) != 0) return;
  const Json json = context.host.read_json_file(file);
  const Json entries = json["mcpServers"];
  if (!entries.is_object() && (!json.is_object() || !entries.is_null() || json.contains("servers"))) {
    fail("{}: the servers must be in an object named mcpServers", file);
  }
  for (const Json::Member& entry : entries.members()) {
    try {
      add_entry(configuration.servers, entry, file, is_project);
    } catch (const sdk::Error& error) {
      configuration.errors.push_back(fmt::format("{}: {} is skipped: {}", file, shown(entry.key), error.what()));
    }
  }
} catch (const sdk::Error& error) {
  configuration.errors.emplace_back(error.what());
}

}  // namespace

std::string_view name_of(Exposure exposure) {
  if (exposure == Exposure::Direct) return "direct";
  return exposure == Exposure::Deferred ? "deferred" : "hidden";
}

Exposure ServerConfig::exposure_of(const std::string& tool) const {
  for (const auto& [exact, chosen] : tool_exposure) {
    if (exact == tool) return chosen;
  }
  for (const auto& [pattern, chosen] : tool_exposure) {
    if (fnmatch(pattern.c_str(), tool.c_str(), 0) == 0) return chosen;
  }
  return exposure;
}

bool ServerConfig::may_have(Exposure wanted) const {
  const auto gives_it = [&](const auto& rule) { return rule.second == wanted; };
  return enabled && (exposure == wanted || std::ranges::any_of(tool_exposure, gives_it));
}

std::string config_file(const sdk::HostInfo& info, bool of_project) {
  return of_project ? info.cwd + "/.pi/mcp.json" : info.agent_dir + "/mcp.json";
}

Configuration load_configuration(const Context& context) {
  Configuration configuration;
  add_file(configuration, context, false);
  if (context.info.project_trusted) add_file(configuration, context, true);
  return configuration;
}

ServerConfig parse_entry(const std::string& name, const Json& entry, bool is_project) {
  constexpr double kUsualSeconds = 60;
  constexpr double kMaxSeconds = 1e6;
  if (!is_made_of(name, "_-")) fail("a server's name may have only letters, digits, _ and -");
  if (!entry.is_object()) fail("it must be an object");
  ServerConfig server{.name = name, .is_project = is_project, .description = text_setting(entry, "description")};
  read_choices(server, entry);

  const double seconds = entry.contains("timeout") ? entry["timeout"].number() : kUsualSeconds;
  if (seconds <= 0) fail("timeout must be a number of seconds above 0");
  server.timeout = Millis(static_cast<std::int64_t>(std::min(seconds, kMaxSeconds) * 1000));

  const std::string protocol = text_setting(entry, "protocol");
  server.is_stateless = protocol == kStatelessVersion;
  if (!server.is_stateless && !protocol.empty() && protocol != "auto") {
    fail("protocol must be auto or {}", kStatelessVersion);
  }

  const std::string type = text_setting(entry, "type");
  if (type == "sse") fail("the old transport sse is not supported; use the server's streamable HTTP address");
  if (type == "stdio" || (type.empty() && !entry.contains("url"))) {
    read_program(server, entry);
  } else if (type.empty() || type == "http" || type == "streamable-http") {
    read_remote(server, entry);
  } else {
    fail("type must be stdio, http or streamable-http");
  }
  return server;
}

bool is_turned_off_in_settings(const Context& context) {
  std::vector<std::string> folders{context.info.agent_dir};
  if (context.info.project_trusted) folders.push_back(context.info.cwd + "/.pi");
  bool is_off = false;
  for (const std::string& folder : folders) {
    for (const std::string& entry : context.host.read_json_file(folder + "/settings.json")["extensions"].strings()) {
      if (entry.ends_with("builtin:mcp")) is_off = entry.starts_with('-') || entry.starts_with('!');
    }
  }
  return is_off;
}

std::string expand_value(const Context& context, const std::string& name, const std::string& expression) {
  if (!expression.starts_with('!') && !sdk::contains(expression, "$")) return expression;
  return context.host.resolve_secret(name, expression);
}

}  // namespace mcp
