// The caller pulls the response, so none of its code runs inside libcurl and it keeps its own clocks.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"

namespace piso {

/// Names are in lower case.
using HttpHeaders = std::map<std::string, std::string>;

struct HttpRequest {
  std::string url;
  HttpHeaders headers;
  std::vector<std::string_view> body;  ///< Sent one after another. They must outlive the exchange.
  std::string method = "POST";
  bool follows_redirects = true;  ///< If not, a 3xx is a response like any other.
};

/// Sends one request at a time, and keeps the connection between them. It follows a redirect only within the origin,
/// so neither key nor conversation goes anywhere else. Failures are thrown as ProviderFailure.
class HttpClient {
 public:
  /// With no `proxy`, the environment decides.
  explicit HttpClient(std::string proxy);
  ~HttpClient();

  void post(HttpRequest request);

  /// Returns the bytes of the body that have come since the last call; they are valid until the next. It waits for any
  /// activity on the connection, for `stop` or for `timeout`, so the result may be empty.
  std::string_view receive(Millis timeout, const std::stop_token& stop);

  int status() const;  ///< 0 until the response's headers have come.
  const HttpHeaders& headers() const;
  std::size_t bytes_sent() const;
  bool finished() const;  ///< The whole response has been received.

  /// Ends an exchange that gave all that was wanted. What is left of it is read before the next, to keep the
  /// connection.
  void release();
  /// Hangs up, which tells the server to stop working.
  void cancel();

 private:
  class Transfer;
  std::unique_ptr<Transfer> transfer_;
};

}  // namespace piso
