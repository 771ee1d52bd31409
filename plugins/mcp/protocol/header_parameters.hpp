// The stateless revision repeats parts of a request in HTTP headers, for the gateways on its way.
#pragma once

#include "mcp/config/config.hpp"

namespace mcp {

/// An argument that the tool's schema marks with `x-mcp-header`.
struct HeaderParameter {
  std::string header;  ///< In lower case.
  std::vector<std::string> path;
};

/// Throws an Error if a mark is invalid, and then the tool must not be used.
std::vector<HeaderParameter> header_parameters_of(const Json& schema);

StringMap headers_of_arguments(const std::vector<HeaderParameter>& parameters, const Json& arguments);
StringMap headers_of_request(const std::string& method, const Json& params);

}  // namespace mcp
