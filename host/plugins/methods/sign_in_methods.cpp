// The browser's part of an OAuth sign-in, for a plugin whose service needs one.
#include "plugins/methods/methods.hpp"
#include "providers/sign_in/authorization.hpp"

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
  const std::optional<Authorization> granted = authorize(authorization_request_of(call), user, call.stop);
  if (!granted) return Json();
  return Json{{"query", granted->answer}, {"codeVerifier", granted->verifier}, {"redirectUri", granted->redirect_uri}};
}

constexpr Method kSignInMethods[] = {
    {"authorize", authorize_for_plugin, "url parameters port path", kBlocks},
};

}  // namespace

std::span<const Method> sign_in_methods() { return kSignInMethods; }

}  // namespace piso::plugins
