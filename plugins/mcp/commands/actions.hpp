// What `piso mcp` and `/mcp` have in common.
#pragma once

#include "mcp/servers/servers.hpp"

namespace mcp {

/// A line with the server's state, and then its details.
std::string describe_server(const Server& server);
std::string describe_servers(const Servers& servers);
Json servers_json(const Servers& servers);

// Each blocks, and returns what to tell the user.
std::string reconnect(const Context& context, const ServerPtr& server, const std::stop_token& stop);
std::string log_in(const Context& context, const ServerPtr& server, Millis max_wait, const std::stop_token& stop);
std::string log_out(const Context& context, const ServerPtr& server);

/// Sets a server's entry in a file or, if `key` is not empty, one key of that entry. A null value removes it.
void save_entry(const Context& context, const std::string& file, const std::string& server, const std::string& key,
                const Json& value);

}  // namespace mcp
