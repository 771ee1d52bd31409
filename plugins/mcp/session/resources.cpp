// The tools that list and read the servers' resources.
#include <algorithm>

#include "mcp/session/offers.hpp"
#include "mcp/session/results.hpp"

namespace mcp {
namespace {

bool shares_resources(const ServerPtr& server) {
  return server->config().exposure != Exposure::Hidden && server->status().catalog->has_resources;
}

ServerPtr server_with_resources(const Servers& servers, const std::string& name) {
  ServerPtr server = servers.find(name);
  if (!shares_resources(server)) fail("the MCP server {} has no resources", name);
  return server;
}

/// One page of one server, or the first page of each.
sdk::ToolOutput list_resources(const Context& context, const Servers& servers, const std::string& method,
                               const std::string& key, const sdk::ToolRun& run) {
  servers.wait_for_all();
  const std::string name = run.arguments["server"].string();
  const Json cursor = run.arguments["cursor"];
  if (cursor && name.empty()) fail("a cursor needs the server that gave it");
  std::vector<ServerPtr> asked = name.empty() ? servers.all() : std::vector{server_with_resources(servers, name)};
  std::erase_if(asked, std::not_fn(shares_resources));

  std::vector<Json> items;
  Json rest;
  for (const ServerPtr& server : asked) {
    try {
      const std::string& source = server->config().name;
      const Json page =
          ask_server(context, server, method, cursor ? Json{{"cursor", cursor}} : Json::object(), {.stop = run.stop});
      for (const Json& item : page[key].items()) {
        const bool is_for_a_screen = item["uri"].string(item["uriTemplate"].string()).starts_with("ui://");
        if (!is_for_a_screen) items.push_back(item.with("server", source));
      }
      if (page["nextCursor"]) rest = rest.with("nextCursors", rest["nextCursors"].with(source, page["nextCursor"]));
    } catch (const sdk::Error& error) {
      if (!name.empty()) throw;
      rest = rest.with("errors", rest["errors"].with(server->config().name, error.what()));
    }
  }
  return tool_output_of(name, {{"structuredContent", rest.with(key, items)}});
}

sdk::ToolOutput read_resource(const Context& context, const Servers& servers, const sdk::ToolRun& run) {
  servers.wait_for_all();
  const std::string name = run.arguments["server"].string();
  const Json result = ask_server(context, server_with_resources(servers, name), "resources/read",
                                 {{"uri", run.arguments["uri"]}}, {.stop = run.stop});
  std::vector<Json> blocks;
  for (const Json& part : result["contents"].items()) blocks.push_back({{"type", "resource"}, {"resource", part}});
  return tool_output_of(name, {{"content", blocks}});
}

}  // namespace

std::vector<Offer> resource_offers(const Context& context, const Servers& servers) {
  Exposure widest = Exposure::Hidden;
  for (const ServerPtr& server : servers.all()) {
    if (shares_resources(server)) widest = std::max(widest, server->config().exposure);
  }
  if (widest == Exposure::Hidden) return {};

  const Json paging = Json::parse(R"({"type": "object", "properties": {
    "server": {"type": "string", "description": "Ask only this server."},
    "cursor": {"type": "string", "description": "That server's entry in nextCursors, for its next page."}}})");
  const Json address = Json::parse(R"({"type": "object", "required": ["server", "uri"], "properties": {
    "server": {"type": "string"}, "uri": {"type": "string"}}})");
  const auto lister = [&](const std::string& method, const std::string& key) {
    return [&context, &servers, method, key](const sdk::ToolRun& run) {
      return list_resources(context, servers, method, key, run);
    };
  };
  return {{{.name = "list_mcp_resources",
            .description = "List the resources of the MCP servers: documents and data that can be read by URI.",
            .parameters = paging,
            .run = lister("resources/list", "resources")},
           widest},
          {{.name = "list_mcp_resource_templates",
            .description = "List the URI templates from which the MCP servers make further resources.",
            .parameters = paging,
            .run = lister("resources/templates/list", "resourceTemplates")},
           widest},
          {{.name = "read_mcp_resource",
            .description = "Read a resource of an MCP server by its URI.",
            .parameters = address,
            .run = [&context, &servers](const sdk::ToolRun& run) { return read_resource(context, servers, run); }},
           widest}};
}

}  // namespace mcp
