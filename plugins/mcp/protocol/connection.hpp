// One connection to a server, in either kind of revision: with a handshake, or stateless.
#pragma once

#include "mcp/protocol/peer.hpp"

namespace mcp {

/// Thread-safe once it is open. Every function that talks to the server blocks.
class Connection {
 public:
  struct Listeners {
    std::function<void()> on_list_changed;
    std::function<void(const std::string& reason)> on_broken;
  };

  /// Opens it, or throws.
  Connection(const Context& context, const ServerConfig& config, std::shared_ptr<Credentials> credentials,
             Listeners listeners, const std::stop_token& stop);

  bool is_open() const { return peer_->is_open(); }
  bool is_stateless() const { return is_stateless_; }
  bool offers(std::string_view capability) const { return about_["capabilities"][capability].is_object(); }
  std::string instructions() const { return about_["instructions"].string(); }

  /// Also gives a stateless server the input that it asks for on the way.
  Json request(const std::string& method, const Json& params, const RequestOptions& options) const;
  /// The items under `key` of all pages.
  std::vector<Json> list(const std::string& method, std::string_view key, const std::stop_token& stop) const;
  void close() const { peer_->close(); }

 private:
  void start_peer();
  void negotiate(const std::stop_token& stop);
  void shake_hands(std::string_view version, const std::stop_token& stop);
  void discover(const std::stop_token& stop);
  void start_listening() const;
  Json request_once(const std::string& method, const Json& params, RequestOptions options) const;

  const Context& context_;
  const ServerConfig config_;
  const std::shared_ptr<Credentials> credentials_;
  const Listeners listeners_;
  std::shared_ptr<Peer> peer_;
  bool is_stateless_ = false;
  Json about_;
};

}  // namespace mcp
