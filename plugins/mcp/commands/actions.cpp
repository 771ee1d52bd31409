#include "mcp/commands/actions.hpp"

namespace mcp {
namespace {

std::vector<std::string> tool_names_of(const Catalog& catalog) {
  std::vector<std::string> names;
  for (const ServerTool& tool : catalog.tools) names.push_back(shown(tool.name));
  return names;
}

}  // namespace

std::string describe_server(const Server& server) {
  const ServerConfig& config = server.config();
  const Status status = server.status();
  std::string text = fmt::format("{}: {} ({}, {}, {})", config.name, name_of(status.state),
                                 config.is_http() ? "http" : "stdio", name_of(config.exposure), config.file);
  const auto add = [&](const std::string& line) { text += "\n  " + line; };
  if (!status.error.empty()) add(status.error);
  if (!status.catalog->tools.empty()) add("tools: " + sdk::join(tool_names_of(*status.catalog), ", "));
  std::vector<std::string> prompts;
  for (const ServerPrompt& prompt : status.catalog->prompts) prompts.push_back(shown(prompt.name));
  if (!prompts.empty()) add("prompts: " + sdk::join(prompts, ", "));
  for (const std::string& omission : status.catalog->omissions) add(omission);
  return text;
}

std::string describe_servers(const Servers& servers) {
  std::vector<std::string> parts;
  for (const ServerPtr& server : servers.all()) parts.push_back(describe_server(*server));
  parts.insert(parts.end(), servers.errors().begin(), servers.errors().end());
  return parts.empty() ? "There are no MCP servers. `piso mcp add` adds one." : sdk::join(parts, "\n");
}

Json servers_json(const Servers& servers) {
  std::vector<Json> list;
  for (const ServerPtr& server : servers.all()) {
    const ServerConfig& config = server->config();
    const Status status = server->status();
    const Json json{{"name", config.name},
                    {"scope", config.is_project ? "project" : "global"},
                    {"source", config.file},
                    {"enabled", config.enabled},
                    {"exposure", name_of(config.exposure)},
                    {"transport", config.is_http() ? config.url : sdk::join(config.argv, " ")},
                    {"state", name_of(status.state)},
                    {"tools", tool_names_of(*status.catalog)}};
    list.push_back(status.error.empty() ? json : json.with("error", status.error));
  }
  return {{"servers", list}, {"errors", servers.errors()}};
}

std::string reconnect(const Context& context, const ServerPtr& server, const std::stop_token& stop) {
  try {
    context.host.unlocked([&] {
      server->close();
      server->connect(stop);
    });
  } catch (const sdk::Error&) {
    // Its status has the cause.
  }
  return describe_server(*server);
}

std::string log_in(const Context& context, const ServerPtr& server, Millis max_wait, const std::stop_token& stop) {
  const std::string& name = server->config().name;
  if (!server->config().uses_oauth()) fail("{} does not use OAuth", name);
  // Connect first, since the server's refusal says where to sign in.
  if (server->status().state != State::NeedsAuth) reconnect(context, server, stop);
  try {
    if (!server->credentials().sign_in(max_wait)) fail("the browser did not come back");
  } catch (const sdk::Error& error) {
    fail("cannot sign in to {}: {}", name, error.what());
  }
  return "Signed in.\n" + reconnect(context, server, stop);
}

std::string log_out(const Context& context, const ServerPtr& server) {
  const std::string& name = server->config().name;
  if (!server->credentials().sign_out()) return fmt::format("You are not signed in to {}.", name);
  context.host.unlocked([&] { server->close(); });
  return fmt::format("Signed out of {}.", name);
}

void save_entry(const Context& context, const std::string& file, const std::string& server, const std::string& key,
                const Json& value) {
  std::vector<std::string> keys{"mcpServers", server};
  if (!key.empty()) keys.push_back(key);
  context.host.set_json_value(file, keys, value);
}

}  // namespace mcp
