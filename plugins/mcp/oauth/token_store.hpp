// One server's entry in mcp-auth.json, which pi reads and writes too.
#pragma once

#include <optional>

#include "mcp/config/config.hpp"

namespace mcp {

struct StoredSignIn {
  Json client;  ///< As the issuer described it at the registration.
  Json tokens;  ///< The token endpoint's answer.
  std::optional<std::int64_t> expires_at;
  std::string issuer;  ///< The one that knows the client; empty if that was not recorded.

  std::string access_token() const { return tokens["access_token"].string(); }
  bool expires_soon() const;
  void take_tokens(const Json& answer);
};

class TokenStore {
 public:
  /// The lock that pi also takes while it refreshes an entry, since a refresh token may work only once.
  class RefreshLock {
   public:
    /// Blocks. Throws an Error if it cannot be had.
    explicit RefreshLock(const TokenStore& store);
    RefreshLock(const RefreshLock&) = delete;
    RefreshLock& operator=(const RefreshLock&) = delete;
    ~RefreshLock();

   private:
    std::string folder_;
  };

  TokenStore(const Context& context, const ServerConfig& config);

  StoredSignIn read() const;
  void write(const StoredSignIn& sign_in) const;
  /// Returns false if there was no entry.
  bool remove() const;

 private:
  Json entry() const { return context_.host.read_json_file(file_)[key_]; }
  void set_entry(const Json& value) const;

  const Context& context_;
  std::string url_;
  std::string file_;
  std::string key_;
};

}  // namespace mcp
