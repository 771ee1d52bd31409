#pragma once

#include "mcp/servers/servers.hpp"

namespace mcp {

/// `piso mcp`
sdk::Subcommand mcp_subcommand(const Context& context);

/// `/mcp`
void run_slash_command(const Context& context, Servers& servers, const sdk::CommandRun& run);
std::vector<sdk::Commands::Suggestion> complete_slash_command(const Servers& servers, const std::string& prefix);

}  // namespace mcp
