#include "providers/sign_in/services.hpp"

#include <algorithm>
#include <charconv>

#include <nettle/base64.h>

#include "base/error.hpp"
#include "base/ids.hpp"
#include "base/text.hpp"
#include "config/json_file.hpp"
#include "config/own_auth_file.hpp"
#include "config/secret.hpp"
#include "providers/sign_in/tokens.hpp"

namespace piso {
namespace {

constexpr const char* kOpenAiResource = "https://api.openai.com/v1";
constexpr const char* kPlanScope = "chatgpt.tokens.use.direct";

/// PISO_SIGN_IN_URL puts another server, such as a test's, in the place of the service.
std::string sign_in_server(const char* usual) {
  const std::string other = environment_variable("PISO_SIGN_IN_URL");
  return other.empty() ? usual : other;
}

int chatgpt_port() {
  const std::string other = environment_variable("PISO_SIGN_IN_PORT");
  std::uint16_t port = 1455;
  std::from_chars(other.data(), other.data() + other.size(), port);
  return port;
}

/// OpenAI tells installations apart by it.
std::string installation_id(const AgentDir& agent_dir) {
  const Path file = agent_dir / "piso/installation-id";
  std::string id(trim(read_file_if_exists(file, 1 << 10).value_or("")));
  if (id.empty()) {
    id = fmt::format("{}-{}-4{}-a{}-{}", random_hex(8), random_hex(4), random_hex(3), random_hex(3), random_hex(12));
    write_file_atomically(file, id + '\n', 0600);
  }
  return id;
}

Json claims_of(const std::string& token) {
  const std::vector<std::string_view> parts = split(token, '.');
  if (parts.size() != 3) throw Error("the service's answer has no ID token");
  std::string text(parts[1].size(), '\0');
  std::size_t size = 0;
  base64_decode_ctx decoder;
  base64url_decode_init(&decoder);
  if (base64_decode_update(&decoder, &size, reinterpret_cast<std::uint8_t*>(text.data()), parts[1].size(),
                           parts[1].data()) == 0) {
    throw Error("the ID token cannot be read");
  }
  text.resize(size);
  return parse_json(text);
}

/// The token came straight from its issuer over TLS, which OpenID Connect (3.1.3.7) accepts in place of its signature.
void check_id_token(const std::string& token, const std::string& server, const std::string& client_id,
                    const std::string& nonce) {
  const Json claims = claims_of(token);
  const Json& audience = field(claims, "aud");
  if (origin_of(string_field(claims, "iss")) != origin_of(server)) throw Error("the ID token is from another issuer");
  if (audience != client_id && std::ranges::count(strings_of(audience), client_id) == 0) {
    throw Error("the ID token is for another client");
  }
  if (string_field(claims, "nonce") != nonce) throw Error("the ID token is for another sign-in");
  if (integer_field(claims, "exp") < now_ms() / 1000) {
    throw Error("the ID token has expired; is this machine's clock right?");
  }
}

/// Null if the user gave up. OpenAI registers a client for each user at the first sign-in, and wants it used again.
Json chatgpt_entry(const AgentDir& agent_dir, const std::string& proxy, const AuthorizationUser& user,
                   const std::stop_token& stop) {
  const std::string server = sign_in_server("https://auth.openai.com");
  const std::string known_client = string_field(OwnAuthFile::entry(agent_dir, "openai"), "clientId");
  const std::string nonce = random_hex(32);
  auto granted = authorize(
      {.url = server + "/api/accounts/authorize",
       .parameters = {{"client_id", known_client.empty() ? "dynamic_agent_client" : known_client},
                      {"agent_name_hint", "piso"},
                      {"ext_agent_host_id", "urn:uuid:" + installation_id(agent_dir)},
                      {"response_type", "code"},
                      {"resource", kOpenAiResource},
                      {"nonce", nonce},
                      {"scope", fmt::format("openid profile email offline_access resource.invoke {}", kPlanScope)}},
       .port = chatgpt_port(),
       .path = "/auth/callback"},
      user, stop);
  if (!granted) return {};
  const std::string client = granted->answer.emplace("client_id", known_client).first->second;
  if (client.empty()) throw Error("OpenAI's answer names no client_id");

  const std::string token_url = server + "/api/accounts/oauth/token";
  const JsonResponse response = post_form(token_url,
                                          {{"grant_type", "authorization_code"},
                                           {"client_id", client},
                                           {"code", granted->answer["code"]},
                                           {"code_verifier", granted->verifier},
                                           {"redirect_uri", granted->redirect_uri},
                                           {"resource", kOpenAiResource}},
                                          proxy, stop);
  if (!response.succeeded()) throw Error("OpenAI refused the sign-in with {}", reason_of_refusal(response));
  check_id_token(string_field(response.body, "id_token"), server, client, nonce);
  const std::string scopes = string_field(response.body, "scope");
  if (std::ranges::count(split(scopes, ' '), kPlanScope) == 0) {
    throw Error("the account did not allow piso to use its ChatGPT plan; allow that, or use an API key");
  }
  Json entry = Json::object();
  take_tokens(entry, response.body);
  entry.update({{"clientId", client}, {"tokenUrl", token_url}, {"resource", kOpenAiResource}});
  return entry;
}

/// Null if the user gave up. OpenRouter's sign-in ends in an ordinary API key.
Json openrouter_entry(const std::string& proxy, const AuthorizationUser& user, const std::stop_token& stop) {
  const std::string server = sign_in_server("https://openrouter.ai");
  auto granted =
      authorize({.url = server + "/auth", .redirect_parameter = "callback_url", .has_state = false}, user, stop);
  if (!granted) return {};
  const std::string body = dump_json(
      {{"code", granted->answer["code"]}, {"code_verifier", granted->verifier}, {"code_challenge_method", "S256"}});
  const JsonResponse response =
      fetch_json({server + "/api/v1/auth/keys", {{"content-type", "application/json"}}, {body}}, proxy, stop);
  const std::string key = string_field(response.body, "key");
  if (!response.succeeded() || key.empty()) throw Error("OpenRouter gave no key: {}", reason_of_refusal(response));
  return {{"type", "api_key"}, {"key", Secret::literal(key, "").expression}};
}

}  // namespace

std::string_view sign_in_label(std::string_view provider) {
  return provider == "openai" ? "Continue with ChatGPT" : provider == "openrouter" ? "Sign in with OpenRouter" : "";
}

bool sign_in(const std::string& provider, const AgentDir& agent_dir, const std::string& proxy,
             const AuthorizationUser& user, const std::stop_token& stop) {
  const Json entry =
      provider == "openai" ? chatgpt_entry(agent_dir, proxy, user, stop) : openrouter_entry(proxy, user, stop);
  if (entry.is_null()) return false;
  OwnAuthFile(agent_dir).put(provider, entry);
  return true;
}

}  // namespace piso
