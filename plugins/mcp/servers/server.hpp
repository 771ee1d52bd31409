// One configured server, through all its connections. Connecting is always a worker's job, so that nobody waits for a
// slow server who does not need it, and whoever does can give up.
#pragma once

#include "mcp/oauth/credentials.hpp"
#include "mcp/servers/catalog.hpp"

namespace mcp {

enum class State { Disabled, Disconnected, Connecting, Connected, NeedsAuth, Failed };

std::string_view name_of(State state);

struct Status {
  State state = State::Disconnected;
  std::string error;
  /// The latest. It outlasts a connection, since the next call opens another.
  std::shared_ptr<const Catalog> catalog = std::make_shared<Catalog>();
  bool is_updating = false;  ///< The server has said that the catalog is out of date.
};

/// Thread-safe. A function that blocks must not be called under the plugin's lock.
class Server : public std::enable_shared_from_this<Server> {
 public:
  /// `on_change` is called on any thread after the status has changed.
  Server(const Context& context, ServerConfig config, std::function<void()> on_change);

  const ServerConfig& config() const { return config_; }
  Credentials& credentials() const { return *credentials_; }
  Status status() const;

  /// Starts to connect, unless it is connected or on its way.
  void start();
  /// Blocks until it is connected, or throws.
  std::shared_ptr<const Connection> connect(const std::stop_token& stop);
  /// Blocks. It connects first if need be.
  Json request(const std::string& method, const Json& params, const RequestOptions& options);
  /// Closes the connection, and blocks until the server's program has ended. The next request connects again.
  void close();
  /// Closes it for good, so that no request connects it again.
  void retire();

 private:
  void run_connect(const std::stop_token& stop);
  std::shared_ptr<const Connection> open_connection(Catalog& catalog, const std::stop_token& stop);
  /// Takes note that `connection` is of no more use, unless another has taken its place.
  void drop(const std::shared_ptr<const Connection>& connection, State state, const std::string& error);
  void note_broken(const std::string& reason);
  void note_list_changed();
  void update_catalog();

  const Context& context_;
  const ServerConfig config_;
  const std::function<void()> on_change_;
  const std::shared_ptr<Credentials> credentials_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Status status_;
  std::shared_ptr<const Connection> connection_;
  std::stop_source connecting_;
  bool is_retired_ = false;
  bool is_outdated_ = false;  ///< The server has announced a change that no fetch has begun to read.
  bool has_updater_ = false;  ///< A worker is in update_catalog().
};

using ServerPtr = std::shared_ptr<Server>;

}  // namespace mcp
