// The part of OAuth that takes a person: the authorization code flow with PKCE (RFC 7636) on loopback (RFC 8252). It
// knows no service. What the code is then exchanged for is the caller's business.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "providers/http/url.hpp"

namespace piso {

struct AuthorizationRequest {
  std::string url;
  UrlFields parameters;  ///< The challenge, the state and the address to come back to are added.
  int port = 0;          ///< 0 takes any.
  std::string path = "/callback";
  std::string redirect_parameter = "redirect_uri";
  bool has_state = true;  ///< For a service that returns no state, a random part of the path stands in for it.
};

/// The person at the terminal. Both functions are called on the caller's thread.
struct AuthorizationUser {
  std::function<void(const std::string& text)> tell;
  /// Asks for the address at which the browser ended. No value if the user gives up, or once the token is stopped.
  std::function<std::optional<std::string>(const std::string& title, const std::stop_token&)> ask;
  std::function<void(const std::string& url)> show_page;
};

struct Authorization {
  UrlFields answer;  ///< The query of the redirect, which has a `code`.
  std::string verifier;
  std::string redirect_uri;
};

/// Waits until the browser comes back or its address is pasted, which also works over SSH. No value if the user gives
/// up. Throws an Error if the service refuses, or after ten minutes.
std::optional<Authorization> authorize(const AuthorizationRequest& request, const AuthorizationUser& user,
                                       const std::stop_token& stop);

/// Opens the page with $BROWSER, or with the desktop's browser if there is a desktop. A failure is not reported.
void open_in_browser(const std::string& url);

std::string pkce_challenge(std::string_view verifier);

}  // namespace piso
