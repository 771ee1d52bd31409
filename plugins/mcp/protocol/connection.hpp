// One connection to a server, in either kind of revision: with a handshake, or stateless.
//
// A Transport carries messages, a Peer makes JSON-RPC of them, and this class adds what is MCP's own: finding a
// revision that both sides know, paging, and answering the server's requests. A connection that breaks is not mended.
// The Server (servers/server.hpp) opens a new one.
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

  /// Opens the connection and agrees on a revision. Throws if that fails.
  Connection(const Context& context, const ServerConfig& config, std::shared_ptr<Credentials> credentials,
             Listeners listeners, const std::stop_token& stop);

  bool is_open() const { return peer_->is_open(); }
  bool is_stateless() const { return is_stateless_; }
  bool offers(std::string_view capability) const { return server_info_["capabilities"][capability].is_object(); }
  std::string instructions() const { return server_info_["instructions"].string(); }

  /// Sends a request and returns its result. If a stateless server asks for input first, it gets that and is asked
  /// again.
  Json request(const std::string& method, const Json& params, const RequestOptions& options) const;
  /// Asks for every page of a list, and returns the items that the pages have under `key`.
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
  Json server_info_;
};

}  // namespace mcp
