#pragma once

#include "mcp/support/context.hpp"

namespace mcp {

/// A tool's input schema in a form that providers take, since one that they refuse fails the whole request. Throws an
/// Error that says why, if there is no such form.
Json declarable_schema(const Json& schema);

}  // namespace mcp
