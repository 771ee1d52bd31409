#pragma once

#include <chrono>
#include <functional>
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
    return response_from(call("http_request", json_of(request).with("handler", handler)));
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
