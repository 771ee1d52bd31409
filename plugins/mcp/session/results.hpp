// From what a server returns to what the model reads.
#pragma once

#include "mcp/support/context.hpp"

namespace mcp {

/// The blocks of text and images for a list of MCP content blocks. Long text is cut, and a file has all of it.
Json content_for_model(const std::string& server, const std::vector<Json>& blocks);

sdk::ToolOutput tool_output_of(const std::string& server, const Json& result);

}  // namespace mcp
