#include "mcp/oauth/credentials.hpp"

#include "mcp/support/bytes.hpp"

namespace mcp {

std::string Credentials::token() {
  if (!config_.key_provider.empty()) return context_.host.models().api_key(config_.key_provider);
  if (!config_.uses_oauth()) return {};
  const StoredSignIn stored = store_.read();
  const std::string token = stored.access_token();
  try {
    return stored.expires_soon() ? refresh(token).value_or(token) : token;
  } catch (const sdk::Error&) {
    return stored.access_token();  // It may still work. If not, renew() tries again and tells why.
  }
}

std::optional<std::string> Credentials::renew(const std::string& refused, std::string_view challenge) {
  if (!config_.uses_oauth()) return std::nullopt;
  {
    const std::lock_guard lock(mutex_);
    challenge_ = Challenge::parse(challenge);
  }
  return refresh(refused);
}

void Credentials::check_refusal(int status, std::string_view challenge) {
  const Challenge demand = Challenge::parse(challenge);
  const bool lacks_scope = status == 403 && demand.error == "insufficient_scope";
  if (!config_.uses_oauth() || (status != 401 && !lacks_scope)) return;
  const std::lock_guard lock(mutex_);
  challenge_ = demand;
  fail<NeedsSignIn>("it needs a sign-in{}: /mcp login {}", lacks_scope ? " with more rights" : "", config_.name);
}

Challenge Credentials::last_challenge() {
  const std::lock_guard lock(mutex_);
  return challenge_;
}

std::optional<std::string> Credentials::refresh(const std::string& stale) {
  if (const StoredSignIn stored = store_.read(); !stored.tokens["refresh_token"]) {
    return stored.access_token() == stale ? std::nullopt : std::optional(stored.access_token());
  }
  const Issuer issuer = discover_issuer(context_, config_, last_challenge());
  const TokenStore::RefreshLock lock(store_);
  StoredSignIn stored = store_.read();
  if (stored.access_token() != stale) return stored.access_token();  // Another has refreshed it meanwhile.

  // An entry with no client is of a sign-in that pi made under its own name.
  const Json client = config_.oauth.client_id.empty() ? stored.client : configured_client();
  if (client.is_null() || (!stored.issuer.empty() && stored.issuer != issuer.url)) return std::nullopt;
  const Json earlier = stored.tokens;
  const auto response = ask_for_tokens(
      issuer, client, {{"grant_type", "refresh_token"}, {"refresh_token", earlier["refresh_token"].string()}});
  if (response.status == 400 || response.status == 401) {
    // A client that the issuer has forgotten would fail the next sign-in too.
    if (object_in(response)["error"].string() == "invalid_client") store_.remove();
    return std::nullopt;
  }
  Json tokens = object_in(response);
  if (!response.ok() || !tokens["access_token"]) fail("its sign-in cannot be refreshed: {}", refusal_in(response));
  for (const char* kept : {"refresh_token", "scope"}) {
    if (!tokens[kept] && earlier[kept]) tokens = tokens.with(kept, earlier[kept]);
  }
  stored.take_tokens(tokens);
  stored.issuer = issuer.url;
  store_.write(stored);
  return stored.access_token();
}

Json Credentials::configured_client() const {
  if (config_.oauth.client_id.empty()) return {};
  return {{"client_id", config_.oauth.client_id},
          {"client_secret", expand_value(context_, "oauth.clientSecret", config_.oauth.client_secret)}};
}

sdk::NetworkApi::Response Credentials::ask_for_tokens(const Issuer& issuer, const Json& client, Form form) const {
  constexpr std::string_view kMethods = "token_endpoint_auth_methods_supported";
  const std::string id = client["client_id"].string();
  const std::string secret = client["client_secret"].string();
  std::string method = client["token_endpoint_auth_method"].string();
  if (method.empty() || (issuer.metadata[kMethods].is_array() && !issuer.supports(kMethods, method))) {
    method = issuer.supports(kMethods, "client_secret_post") ? "client_secret_post" : "none";
    const bool takes_basic = !issuer.metadata[kMethods].is_array() || issuer.supports(kMethods, "client_secret_basic");
    if (takes_basic) method = "client_secret_basic";
  }

  Json headers{{"content-type", "application/x-www-form-urlencoded"}, {"accept", "application/json"}};
  form["resource"] = issuer.resource;
  if (!secret.empty() && method == "client_secret_basic") {
    headers = headers.with("authorization", "Basic " + to_base64(percent_encode(id) + ':' + percent_encode(secret)));
  } else {
    form["client_id"] = id;
    if (!secret.empty() && method == "client_secret_post") form["client_secret"] = secret;
  }
  return context_.host.network().fetch({.url = issuer.endpoint("token_endpoint"),
                                        .method = "POST",
                                        .headers = headers,
                                        .body = encode_form(form),
                                        .timeout = kOAuthTimeout});
}

std::string refusal_in(const sdk::NetworkApi::Response& response) {
  const Json json = object_in(response);
  return shown(
      fmt::format("HTTP {} {} {}", response.status, json["error"].string(), json["error_description"].string()));
}

}  // namespace mcp
