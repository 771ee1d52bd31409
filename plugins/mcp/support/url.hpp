#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace mcp {

struct Url {
  std::string origin;  ///< In lower case, and without the scheme's own port.
  std::string host;
  int port = 0;
  std::string path;  ///< Without the query, and without a slash at its end.

  /// No value unless it is an HTTP or HTTPS address with a plain host.
  static std::optional<Url> parse(std::string_view text);

  bool is_loopback() const { return host == "localhost" || host == "127.0.0.1" || host == "[::1]"; }
};

/// Whether a secret may be sent there: over HTTPS, or to this machine.
bool is_safe_for_secrets(std::string_view url);

using Form = std::map<std::string, std::string>;

std::string percent_encode(std::string_view text);
std::string encode_form(const Form& form);

}  // namespace mcp
