// The tools that the servers have for the model, whether or not they are declared yet.
#pragma once

#include "mcp/servers/servers.hpp"

namespace mcp {

struct Offer {
  sdk::Tool tool;
  Exposure exposure = Exposure::Deferred;
  ServerPtr server{};  ///< Null for a tool that serves all.
};

/// `mcp__SERVER__NAME`, with `_` for each character that a provider might refuse.
std::string qualified_name(std::string_view server, std::string_view name);

/// The servers' own tools, in the order of the configuration. Hidden ones are left out.
std::vector<Offer> tool_offers(const Context& context, const Servers& servers);
/// The three tools for resources, if a server has any.
std::vector<Offer> resource_offers(const Context& context, const Servers& servers);

/// Makes a request from a handler. It gives up the plugin's lock meanwhile, and puts the server's name into any
/// failure.
Json ask_server(const Context& context, const ServerPtr& server, const std::string& method, const Json& params,
                const RequestOptions& options);

}  // namespace mcp
