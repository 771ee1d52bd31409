// The bearer token for a remote server: a model provider's key, or that of an OAuth sign-in.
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

  /// Empty if there is none. It is refreshed if it is about to expire.
  std::string token();
  /// Another token in the place of one that got HTTP 401, if there is a way without the user.
  std::optional<std::string> renew(const std::string& refused, std::string_view challenge);
  /// Throws NeedsSignIn if that is what a response means.
  void check_refusal(int status, std::string_view challenge);

  /// Takes the user through the browser. False if they gave up.
  bool sign_in(Millis patience);
  /// False if there was no sign-in.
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
