#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "piso/detail/connection.hpp"

namespace piso::sdk {

/// HTTP with piso's proxy and certificate settings. Bodies are text; a byte that is not UTF-8 becomes U+FFFD.
class NetworkApi : public detail::Api {
 public:
  using Api::Api;

  struct Request {
    std::string url;
    std::string method = "GET";
    Json headers{};  ///< An object of strings.
    std::string body{};
    std::chrono::milliseconds timeout{};  ///< For the whole exchange; 0 is no limit.
    bool follow_redirects = true;         ///< Those of a GET. The headers are not sent on to another server.
    /// For stream(): a reader is also called this often while nothing arrives, so that it can hang up on a silent
    /// server. The status is 0 until the headers have come.
    std::chrono::milliseconds poll{};
  };

  struct Response {
    int status = 0;
    Json headers;  ///< By their names in lower case.
    std::string body;
    std::string url;  ///< After any redirects.

    bool ok() const { return status >= 200 && status < 300; }
  };

  /// Blocks. Any status is a response. Throws if the connection fails, at the timeout, if the handler is cancelled, or
  /// if the body is above 64 MiB.
  Response fetch(const Request& request) const { return response_from(call("http_request", json_of(request))); }

  /// The same, but `on_piece` gets the body as it arrives, and hangs up by returning false.
  Response stream(const Request& request, const std::function<bool(const Response& piece)>& on_piece) const {
    detail::ScopedHandlers handlers(connection());
    const std::string handler = handlers.add(
        [&](const detail::Invocation& piece) { return Json{{"done", !on_piece(response_from(piece.input))}}; });
    const Json streamed = json_of(request).with("handler", handler).with("pollMs", request.poll.count());
    return response_from(call("http_request", streamed));
  }

  struct SignIn {
    std::string url;    ///< Of the service's authorization page.
    Json parameters{};  ///< For its query. PKCE, `state` and, unless it is here, `redirect_uri` are added.
    int port = 0;       ///< On which the browser comes back; 0 is any.
    std::string path = "/callback";
    std::chrono::milliseconds timeout{};  ///< 0 is ten minutes.
  };

  struct Grant {
    Json query;  ///< What the browser came back with, the `code` among it.
    std::string code_verifier;
    std::string redirect_uri;
  };

  /// Blocks during the browser's part of an OAuth sign-in. No value if the user gives up or time runs out.
  std::optional<Grant> authorize(const SignIn& sign_in) const {
    const Json json = call("authorize", {{"url", sign_in.url},
                                         {"parameters", sign_in.parameters},
                                         {"port", sign_in.port},
                                         {"path", sign_in.path},
                                         {"timeoutMs", sign_in.timeout.count()}});
    if (json.is_null()) return std::nullopt;
    return Grant{json["query"], json["codeVerifier"].string(), json["redirectUri"].string()};
  }

 private:
  static Json json_of(const Request& request) {
    return {{"url", request.url},
            {"method", request.method},
            {"headers", request.headers},
            {"body", request.body},
            {"timeoutMs", request.timeout.count()},
            {"followRedirects", request.follow_redirects}};
  }

  static Response response_from(const Json& json) {
    return {static_cast<int>(json["status"].integer()), json["headers"], json["body"].string(), json["url"].string()};
  }
};

}  // namespace piso::sdk
