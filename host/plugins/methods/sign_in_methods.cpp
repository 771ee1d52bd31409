// Credentials for a plugin's service: the browser's part of an OAuth sign-in, and secrets that the user has configured.
#include "base/cancellation.hpp"
#include "config/secret.hpp"
#include "plugins/json_shapes.hpp"
#include "plugins/methods/methods.hpp"
#include "providers/sign_in/authorization.hpp"
#include "providers/sign_in/tokens.hpp"

namespace piso::plugins {
namespace {

AuthorizationRequest authorization_request_of(const Call& call) {
  constexpr std::int64_t kHighestPort = 65'535;
  AuthorizationRequest request{.url = call.required("url")};
  if (origin_of(request.url).empty()) throw Error("url must be an http(s) address");
  for (const auto& parameter : call["parameters"].items()) {
    request.parameters[parameter.key()] = required_string(call["parameters"], parameter.key());
  }
  const std::int64_t port = integer_field(call.parameters, "port");
  if (port < 0 || port > kHighestPort) throw Error("port must be from 0 to {}", kHighestPort);
  request.port = static_cast<int>(port);
  request.path = string_field(call.parameters, "path", request.path);
  if (!request.path.starts_with('/')) throw Error("path must begin with /");
  return request;
}

Answer authorize_for_plugin(const Call& call) {
  const std::shared_ptr<Ui> ui = call.runtime.ui();
  const AuthorizationUser user{
      .tell = [&](const std::string& text) { ui->notify(text, Severity::Info); },
      .ask =
          [&](const std::string& title, const std::stop_token& ended) {
            if (ui->is_interactive()) return ui->input(title, "", ended);
            wait_for_stop(ended);  // Only the browser can answer.
            return std::optional<std::string>();
          },
      .show_page =
          [&](const std::string& url) {
            ui->notify(fmt::format("{} asks you to sign in at this page:\n{}", call.plugin.name(), url),
                       Severity::Info);
            open_in_browser(url);
          }};
  const Cancellation limit(call.stop, duration_field(call.parameters, "timeoutMs"));
  const std::optional<Authorization> granted = authorize(authorization_request_of(call), user, limit.token());
  if (!granted) return Json();
  return Json{{"query", granted->answer}, {"codeVerifier", granted->verifier}, {"redirectUri", granted->redirect_uri}};
}

Answer resolve_secret(const Call& call) {
  const std::string name = call.required("name");
  const std::string value = Secret{call.required("expression"), name}.reveal(call.stop);
  call.runtime.models().redactor().add_header(name, value);
  return Json(value);
}

Answer get_api_key(const Call& call) {
  const std::string provider = call.required("provider");
  ModelRegistry& registry = call.runtime.models().registry();
  for (const ModelInfo& model : registry.available()) {
    if (model.provider != provider) continue;
    const Credentials credentials = registry.credentials(model, call.stop);
    const std::string key = credentials.is_sign_in
                                ? access_token(call.runtime.workspace().agent_dir, provider, call.stop)
                                : credentials.api_key;
    call.runtime.models().redactor().add(key);
    if (!key.empty()) return Json(key);
  }
  throw Error("there is no key for the provider {}", provider);
}

constexpr Method kSignInMethods[] = {
    {"authorize", authorize_for_plugin, "url parameters port path timeoutMs", kBlocks},
    {"resolve_secret", resolve_secret, "name expression", kBlocks},
    {"get_api_key", get_api_key, "provider", kBlocks},
};

}  // namespace

std::span<const Method> sign_in_methods() { return kSignInMethods; }

}  // namespace piso::plugins
