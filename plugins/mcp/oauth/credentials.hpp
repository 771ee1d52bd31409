// The bearer token for a remote server: a model provider's key, or that of an OAuth sign-in.
//
// The HTTP transport asks for token() before each request, and tries renew() once after HTTP 401. If the server still
// refuses, check_refusal() keeps its challenge and throws NeedsSignIn. Only the user starts sign_in(), which takes the
// issuer and the scope from that challenge. Tokens are read from the TokenStore at each use, since other processes
// change them.
#pragma once

#include <mutex>

#include "mcp/oauth/discovery.hpp"
#include "mcp/oauth/token_store.hpp"
#include "mcp/support/url.hpp"

namespace mcp {

/// It outlives connections, and so remembers what the server last demanded. Thread-safe; all functions may block.
class Credentials {
 public:
  Credentials(const Context& context, const ServerConfig& config)
      : context_(context), config_(config), store_(context, config) {}

  /// Returns the token, which is empty if there is none. One that is about to expire is refreshed first.
  std::string token();
  /// Returns another token in the place of one that got HTTP 401. There is no value if that would need the user.
  std::optional<std::string> renew(const std::string& refused, std::string_view challenge);
  /// Throws NeedsSignIn if that is what a response means.
  void check_refusal(int status, std::string_view challenge);

  /// Takes the user through the browser. Returns false if they gave up or the time ran out.
  bool sign_in(Millis max_wait);
  /// Returns false if the user was not signed in.
  bool sign_out() const { return store_.remove(); }

 private:
  Challenge last_challenge();
  std::optional<std::string> refresh(const std::string& stale);
  /// Null if none is configured.
  Json configured_client() const;
  Json register_client(const Issuer& issuer, const std::string& redirect_uri, const std::string& scope) const;
  sdk::NetworkApi::Response ask_for_tokens(const Issuer& issuer, const Json& client, Form form) const;

  const Context& context_;
  const ServerConfig config_;
  const TokenStore store_;
  std::mutex mutex_;
  Challenge challenge_;
};

/// What an issuer has said of a failure, in one line.
std::string refusal_in(const sdk::NetworkApi::Response& response);

}  // namespace mcp
