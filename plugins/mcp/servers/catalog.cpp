#include "mcp/servers/catalog.hpp"

#include <set>

#include "mcp/servers/schema.hpp"

namespace mcp {
namespace {

constexpr std::size_t kMaxDescriptionBytes = 16 << 10;

std::string description_of(const Json& item) {
  return sdk::strip_controls(sdk::utf8_head(item["description"].string(item["title"].string()), kMaxDescriptionBytes));
}

void add_tools(Catalog& catalog, const std::vector<Json>& tools, bool sends_headers) {
  std::set<std::string> names;
  for (const Json& json : tools) {
    const std::string name = json["name"].string();
    try {
      if (name.empty() || !names.insert(name).second) fail("it has no name of its own");
      ServerTool tool{name, description_of(json), declarable_schema(json["inputSchema"])};
      if (sends_headers) tool.header_parameters = header_parameters_of(json["inputSchema"]);
      catalog.tools.push_back(std::move(tool));
    } catch (const sdk::Error& error) {
      catalog.omissions.push_back(fmt::format("the tool {} is left out: {}", shown(name), error.what()));
    }
  }
}

void add_prompts(Catalog& catalog, const std::vector<Json>& prompts) {
  for (const Json& json : prompts) {
    ServerPrompt prompt{json["name"].string(), description_of(json)};
    for (const Json& parameter : json["arguments"].items()) {
      prompt.parameters.push_back({parameter["name"].string(), parameter["required"].boolean()});
    }
    catalog.prompts.push_back(std::move(prompt));
  }
}

}  // namespace

Catalog fetch_catalog(const Connection& connection, bool is_http, const std::stop_token& stop) {
  Catalog catalog{.instructions = sdk::strip_controls(sdk::utf8_head(connection.instructions(), kMaxDescriptionBytes)),
                  .has_resources = connection.offers("resources")};
  try {
    // Some servers have tools without saying so. One that offers something else is taken at its word.
    if (connection.offers("tools") || !(catalog.has_resources || connection.offers("prompts"))) {
      add_tools(catalog, connection.list("tools/list", "tools", stop), is_http && connection.is_stateless());
    }
  } catch (const RpcError&) {
    if (connection.offers("tools")) throw;
  }
  try {
    if (connection.offers("prompts")) add_prompts(catalog, connection.list("prompts/list", "prompts", stop));
  } catch (const sdk::Error& error) {
    if (!connection.is_open()) throw;
    catalog.omissions.push_back(fmt::format("its prompts are left out: {}", error.what()));
  }
  return catalog;
}

}  // namespace mcp
