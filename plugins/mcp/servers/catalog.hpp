#pragma once

#include "mcp/protocol/connection.hpp"
#include "mcp/protocol/header_parameters.hpp"

namespace mcp {

struct ServerTool {
  std::string name;
  std::string description;
  Json schema;
  std::vector<HeaderParameter> header_parameters{};
};

struct ServerPrompt {
  struct Parameter {
    std::string name;
    bool is_required = false;
  };

  std::string name;
  std::string description;
  std::vector<Parameter> parameters{};
};

/// What a server offers.
struct Catalog {
  std::string instructions;
  std::vector<ServerTool> tools{};
  std::vector<ServerPrompt> prompts{};
  bool has_resources = false;
  std::vector<std::string> omissions{};  ///< What has been left out, and why.
};

/// Blocks while it lists the tools and prompts. What cannot be used is named in `omissions`.
Catalog fetch_catalog(const Connection& connection, bool is_http, const std::stop_token& stop);

}  // namespace mcp
