#include "mcp/oauth/discovery.hpp"

#include <algorithm>

#include "mcp/support/url.hpp"

namespace mcp {
namespace {

/// Takes a token or a quoted string from the front.
std::string take_header_value(std::string_view& rest) {
  const bool is_quoted = rest.starts_with('"');
  std::string value;
  std::size_t at = is_quoted ? 1 : 0;
  for (; at < rest.size() && (is_quoted ? rest[at] != '"' : rest[at] != ',' && rest[at] != ' '); ++at) {
    if (is_quoted && rest[at] == '\\' && at + 1 < rest.size()) ++at;
    value += rest[at];
  }
  rest.remove_prefix(std::min(at + 1, rest.size()));
  return value;
}

/// The first document that exists; null if none does.
Json fetch_first(const Context& context, const std::vector<std::string>& urls) {
  for (const std::string& url : urls) {
    const auto response = context.host.network().fetch(
        {.url = url, .headers = {{"accept", "application/json"}}, .timeout = kOAuthTimeout});
    if (response.status >= 500) fail("{} answers with HTTP {}", shown(url), response.status);
    if (Json document = object_in(response); response.ok() && !document.is_null()) return document;
  }
  return {};
}

Json fetch_resource_metadata(const Context& context, const Url& server, const Challenge& challenge) {
  const std::string root = server.origin + "/.well-known/oauth-protected-resource";
  std::vector<std::string> urls;
  if (Url::parse(challenge.metadata_url)) urls.push_back(challenge.metadata_url);
  if (!server.path.empty()) urls.push_back(root + server.path);
  urls.push_back(root);
  Json metadata = fetch_first(context, urls);

  const std::optional<Url> resource = Url::parse(metadata["resource"].string());
  const bool covers =
      resource && resource->origin == server.origin && (server.path + '/').starts_with(resource->path + '/');
  if (!metadata.is_null() && !covers) {
    fail("its sign-in is for {}, which is another server", shown(metadata["resource"].string()));
  }
  return metadata;
}

Json fetch_issuer_metadata(const Context& context, const std::string& name) {
  const std::optional<Url> issuer = Url::parse(name);
  if (!issuer || !is_safe_for_secrets(name)) fail("its issuer {} has no https address", shown(name));
  std::vector<std::string> urls{issuer->origin + "/.well-known/oauth-authorization-server" + issuer->path,
                                issuer->origin + "/.well-known/openid-configuration" + issuer->path};
  if (!issuer->path.empty()) urls.push_back(issuer->origin + issuer->path + "/.well-known/openid-configuration");
  Json metadata = fetch_first(context, urls);

  const std::optional<Url> claimed = Url::parse(metadata["issuer"].string());
  if (!metadata.is_null() && !(claimed && claimed->origin == issuer->origin && claimed->path == issuer->path)) {
    fail("the issuer {} calls itself {}", shown(name), shown(metadata["issuer"].string()));
  }
  return metadata;
}

}  // namespace

Challenge Challenge::parse(std::string_view header) {
  StringMap fields;
  for (std::size_t equals = header.find('='); equals != header.npos; equals = header.find('=')) {
    const std::string_view before = sdk::trim(header.substr(0, equals));
    const std::string name = sdk::to_lower(before.substr(before.find_last_of(", ") + 1));
    header = sdk::trim(header.substr(equals + 1));
    fields.try_emplace(name, take_header_value(header));
  }
  return {fields["resource_metadata"], fields["scope"], fields["error"]};
}

std::string Issuer::endpoint(std::string_view key) const {
  std::string address = metadata[key].string();
  if (address.empty()) fail("its issuer has no {}", key);
  if (!is_safe_for_secrets(address)) fail("the {} of its issuer is no https address", key);
  return address;
}

bool Issuer::supports(std::string_view key, std::string_view value) const {
  return std::ranges::count(metadata[key].strings(), value) > 0;
}

Issuer discover_issuer(const Context& context, const ServerConfig& config, const Challenge& challenge) {
  const Url server = Url::parse(config.url).value();
  const Json resource = fetch_resource_metadata(context, server, challenge);
  Issuer issuer{.url = resource["authorization_servers"][0].string(server.origin),
                .resource = resource["resource"].string(server.origin + server.path),
                .resource_scopes = resource["scopes_supported"].strings()};
  issuer.metadata = config.oauth.metadata_url.empty() ? fetch_issuer_metadata(context, issuer.url)
                                                      : fetch_first(context, {config.oauth.metadata_url});
  if (issuer.metadata.is_null()) {
    if (!resource.is_null() || !config.oauth.metadata_url.empty()) fail("its issuer has no metadata document");
    // The revision 2025-03-26 has these in the place of a document.
    issuer.metadata = {{"authorization_endpoint", server.origin + "/authorize"},
                       {"token_endpoint", server.origin + "/token"},
                       {"registration_endpoint", server.origin + "/register"}};
  }
  issuer.url = issuer.metadata["issuer"].string(issuer.url);
  return issuer;
}

Json object_in(const sdk::NetworkApi::Response& response) try {
  const Json json = Json::parse(sdk::without_bom(response.body));
  return json.is_object() ? json : Json();
} catch (const sdk::Error&) {
  return {};
}

}  // namespace mcp
