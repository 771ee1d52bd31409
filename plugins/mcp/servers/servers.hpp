#pragma once

#include <set>

#include "mcp/servers/server.hpp"

namespace mcp {

/// All configured servers. Only the plugin's handlers may use it, and it gives up their lock whenever it waits.
class Servers {
 public:
  using Filter = std::function<bool(const ServerConfig&, const Status&)>;

  /// `on_change` is called on any thread.
  Servers(const Context& context, std::function<void()> on_change)
      : context_(context), on_change_(std::move(on_change)) {}

  /// Reads the files. It starts nothing.
  void load();
  void start_all() const;
  /// Returns when their programs have ended, and forgets them.
  void close_all();
  /// Closes one, and starts it again as the files now describe it.
  void reload(const std::string& name);

  const std::vector<ServerPtr>& all() const { return servers_; }
  const std::vector<std::string>& errors() const { return errors_; }
  /// Throws an Error that lists the known names if there is no such server.
  ServerPtr find(const std::string& name) const;

  /// Waits while any server passes the filter. False if time ran out or the handler was cancelled.
  bool wait_while(const Filter& is_awaited, Millis max_wait) const;
  /// Waits until no server is connecting or updating its catalog. Each server's own timeout limits this.
  void wait_for_all() const;

  /// Warns of each problem that the user has not heard of yet.
  void announce_problems();

 private:
  const Context& context_;
  std::function<void()> on_change_;
  std::vector<ServerPtr> servers_;
  std::vector<std::string> errors_;
  std::set<std::string> announced_;
};

}  // namespace mcp
