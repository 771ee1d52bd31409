#pragma once

#include "mcp/support/context.hpp"

namespace mcp {

/// Asks the user for what a server's form wants, a dialog for each field, and returns the result for the server. The
/// dialogs have the server's name for their id.
Json elicit(const sdk::Ui& ui, const std::string& server, const Json& params);

}  // namespace mcp
