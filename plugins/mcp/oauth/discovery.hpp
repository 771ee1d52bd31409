// From a server's address to the service that signs its users in (RFC 9728 and RFC 8414).
#pragma once

#include "mcp/config/config.hpp"

namespace mcp {

/// What a `WWW-Authenticate` header says.
struct Challenge {
  std::string metadata_url;
  std::string scope;
  std::string error;

  static Challenge parse(std::string_view header);
};

struct Issuer {
  std::string url;
  Json metadata;
  std::string resource;  ///< The name under which the issuer knows the server.
  std::vector<std::string> resource_scopes{};

  /// Throws an Error if it is missing, or if a secret must not be sent there.
  std::string endpoint(std::string_view key) const;
  bool supports(std::string_view key, std::string_view value) const;
};

inline constexpr Millis kOAuthTimeout{15'000};

/// Blocks while it fetches the metadata. Throws an Error if that names another server or an issuer that is not safe.
Issuer discover_issuer(const Context& context, const ServerConfig& config, const Challenge& challenge);

/// The object in a response's body; null if it holds none.
Json object_in(const sdk::NetworkApi::Response& response);

}  // namespace mcp
