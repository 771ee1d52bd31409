#include "mcp/session/offers.hpp"

#include "mcp/session/results.hpp"
#include "mcp/support/bytes.hpp"

namespace mcp {
namespace {

constexpr std::size_t kMaxToolName = 64;

std::string name_with_hash(const std::string& server, const std::string& tool) {
  constexpr std::size_t kHashDigits = 8;
  return qualified_name(server, tool).substr(0, kMaxToolName - kHashDigits - 1) + '_' +
         sha256_hex(server + '\0' + tool).substr(0, kHashDigits);
}

std::string progress_text(const Json& progress) {
  const std::string total = progress["total"].is_number() ? " of " + progress["total"].dump() : "";
  return shown(fmt::format("{}{} {}", progress["progress"].text(), total, progress["message"].string()));
}

sdk::ToolOutput call_tool(const Context& context, const ServerPtr& server, const ServerTool& tool,
                          const sdk::ToolRun& run) {
  const std::string& name = server->config().name;
  const RequestOptions options{.stop = run.stop,
                               .on_progress = [&](const Json& progress) { run.progress(progress_text(progress)); },
                               .headers = headers_of_arguments(tool.header_parameters, run.arguments)};
  const Json result =
      ask_server(context, server, "tools/call", {{"name", tool.name}, {"arguments", run.arguments}}, options);
  sdk::ToolOutput output = context.host.unlocked([&] { return tool_output_of(name, result); });
  output.details = {{"server", name}, {"tool", tool.name}};
  return output;
}

}  // namespace

std::string qualified_name(std::string_view server, std::string_view name) {
  std::string qualified;
  for (const char& c : fmt::format("mcp__{}__{}", server, name)) {
    if (!sdk::is_utf8_continuation(c)) qualified += is_made_of({&c, 1}, "") ? c : '_';
  }
  return qualified;
}

std::vector<Offer> tool_offers(const Context& context, const Servers& servers) {
  std::vector<std::pair<ServerPtr, std::shared_ptr<const Catalog>>> catalogs;
  std::map<std::string, int> uses;
  for (const ServerPtr& server : servers.all()) {
    catalogs.emplace_back(server, server->status().catalog);
    for (const ServerTool& tool : catalogs.back().second->tools) {
      ++uses[qualified_name(server->config().name, tool.name)];
    }
  }

  std::vector<Offer> offers;
  for (const auto& entry : catalogs) {
    const ServerPtr& server = entry.first;
    for (const ServerTool& tool : entry.second->tools) {
      const Exposure exposure = server->config().exposure_of(tool.name);
      if (exposure == Exposure::Hidden) continue;
      std::string name = qualified_name(server->config().name, tool.name);
      if (name.size() > kMaxToolName || uses[name] > 1) name = name_with_hash(server->config().name, tool.name);
      const auto run = [&context, server, tool](const sdk::ToolRun& call) {
        return call_tool(context, server, tool, call);
      };
      offers.push_back(
          {{.name = name, .description = tool.description, .parameters = tool.schema, .run = run}, exposure, server});
    }
  }
  return offers;
}

Json ask_server(const Context& context, const ServerPtr& server, const std::string& method, const Json& params,
                const RequestOptions& options) try {
  return context.host.unlocked([&] { return server->request(method, params, options); });
} catch (const sdk::Error& error) {
  fail("MCP server {}: {}", server->config().name, error.what());
}

}  // namespace mcp
