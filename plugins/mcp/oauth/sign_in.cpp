// The sign-in that takes the user: a client, a code from the browser, and tokens for the code.
#include <algorithm>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "mcp/oauth/credentials.hpp"

namespace mcp {
namespace {

/// Returns `wanted` if that port is free, and 0 if it is not. For 0 it returns any free port. The port must be known
/// before the host listens on it, since the client is registered with it.
int free_port(int wanted) {
  const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int yes = 1;
  setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(wanted)), {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* const any_address = reinterpret_cast<sockaddr*>(&address);
  const bool is_free = bind(probe, any_address, size) == 0 && getsockname(probe, any_address, &size) == 0;
  ::close(probe);
  return is_free ? ntohs(address.sin_port) : 0;
}

std::string redirect_uri_for(const OAuthConfig& oauth, const Json& stored_client) {
  if (!oauth.callback_url.empty()) return oauth.callback_url;
  std::string registered = stored_client["redirect_uris"][0].string();
  const std::optional<Url> url = Url::parse(registered);
  if (oauth.callback_port == 0 && url && url->is_loopback() && free_port(url->port) != 0) return registered;
  return fmt::format("http://127.0.0.1:{}/callback", oauth.callback_port != 0 ? oauth.callback_port : free_port(0));
}

std::string scope_for(const OAuthConfig& oauth, const Challenge& challenge, const Issuer& issuer,
                      const StoredSignIn& stored) {
  std::string wanted = oauth.scope + ' ' + challenge.scope;
  if (challenge.error == "insufficient_scope") wanted = stored.tokens["scope"].string() + ' ' + wanted;
  if (sdk::trim(wanted).empty()) wanted = sdk::join(issuer.resource_scopes, " ");
  // Some issuers give a refresh token only for this.
  if (!sdk::trim(wanted).empty() && issuer.supports("scopes_supported", "offline_access")) wanted += " offline_access";
  std::vector<std::string> scopes;
  for (const std::string_view scope : sdk::split(wanted, ' ')) {
    if (!scope.empty() && std::ranges::count(scopes, scope) == 0) scopes.emplace_back(scope);
  }
  return sdk::join(scopes, " ");
}

/// RFC 9207: the code must come from the issuer that is about to get it back.
void check_origin_of_code(const Issuer& issuer, const Json& query) {
  if (query.contains("iss") && query["iss"].string() != issuer.url) {
    fail("the answer came from {}, not from {}", shown(query["iss"].string()), shown(issuer.url));
  }
  if (!query.contains("iss") && issuer.metadata["authorization_response_iss_parameter_supported"].boolean()) {
    fail("the answer does not name its issuer, though {} promises that", shown(issuer.url));
  }
}

}  // namespace

bool Credentials::sign_in(Millis max_wait) {
  if (!config_.uses_oauth()) fail("it does not use OAuth");
  const Challenge challenge = last_challenge();
  const Issuer issuer = discover_issuer(context_, config_, challenge);
  constexpr std::string_view kPkceMethods = "code_challenge_methods_supported";
  if (issuer.metadata.contains(kPkceMethods) && !issuer.supports(kPkceMethods, "S256")) {
    fail("its issuer does not support PKCE with S256");
  }
  StoredSignIn stored = store_.read();
  if (!stored.issuer.empty() && stored.issuer != issuer.url) stored = {};  // Another issuer must see none of it.
  stored.issuer = issuer.url;

  const std::string scope = scope_for(config_.oauth, challenge, issuer, stored);
  const std::string redirect_uri = redirect_uri_for(config_.oauth, stored.client);
  Json client = configured_client();
  if (client.is_null()) {
    if (std::ranges::count(stored.client["redirect_uris"].strings(), redirect_uri) == 0) {
      stored.client = register_client(issuer, redirect_uri, scope);
    }
    client = stored.client;
  }

  Json parameters{{"response_type", "code"},
                  {"client_id", client["client_id"]},
                  {"redirect_uri", redirect_uri},
                  {"resource", issuer.resource}};
  if (!scope.empty()) parameters = parameters.with("scope", scope);
  const Url callback = Url::parse(redirect_uri).value();
  const auto grant = context_.host.network().authorize({.url = issuer.endpoint("authorization_endpoint"),
                                                        .parameters = parameters,
                                                        .port = callback.port,
                                                        .path = callback.path.empty() ? "/" : callback.path,
                                                        .timeout = max_wait});
  if (!grant) return false;
  check_origin_of_code(issuer, grant->query);

  const auto response = ask_for_tokens(issuer, client,
                                       {{"grant_type", "authorization_code"},
                                        {"code", grant->query["code"].string()},
                                        {"code_verifier", grant->code_verifier},
                                        {"redirect_uri", redirect_uri}});
  const Json tokens = object_in(response);
  if (!response.ok() || !tokens["access_token"]) fail("its issuer gave no token: {}", refusal_in(response));
  stored.take_tokens(tokens["scope"] || scope.empty() ? tokens : tokens.with("scope", scope));
  store_.write(stored);
  return true;
}

Json Credentials::register_client(const Issuer& issuer, const std::string& redirect_uri,
                                  const std::string& scope) const {
  const OAuthConfig& oauth = config_.oauth;
  const bool takes_documents = issuer.metadata["client_id_metadata_document_supported"].boolean();
  if (!oauth.client_metadata_url.empty() && oauth.registration != "dcr" && takes_documents) {
    return {{"client_id", oauth.client_metadata_url}};
  }
  if (oauth.registration == "cimd") {
    fail("clientRegistration cimd needs oauth.clientMetadataUrl, and an issuer that takes such documents");
  }
  if (!issuer.metadata["registration_endpoint"]) fail("its issuer registers no clients; set oauth.clientId");

  Json request{{"client_name", oauth.client_name.empty() ? "piso" : oauth.client_name},
               {"application_type", "native"},
               {"redirect_uris", std::vector<std::string>{redirect_uri}},
               {"grant_types", std::vector<std::string>{"authorization_code", "refresh_token"}},
               {"response_types", std::vector<std::string>{"code"}},
               {"token_endpoint_auth_method", "none"}};
  if (!scope.empty()) request = request.with("scope", scope);
  const auto response = context_.host.network().fetch({.url = issuer.endpoint("registration_endpoint"),
                                                       .method = "POST",
                                                       .headers = {{"content-type", "application/json"}},
                                                       .body = request.dump(),
                                                       .timeout = kOAuthTimeout});
  const Json client = object_in(response);
  if (!response.ok() || !client["client_id"]) fail("its issuer did not register piso: {}", refusal_in(response));
  return client.contains("redirect_uris") ? client : client.with("redirect_uris", request["redirect_uris"]);
}

}  // namespace mcp
