#include "mcp/commands/actions.hpp"
#include "mcp/commands/commands.hpp"

namespace mcp {
namespace {

constexpr Millis kMaxBrowserWait = std::chrono::minutes(5);

std::string change_entry(const Context& context, Servers& servers, const ServerConfig& config, const std::string& key,
                         const Json& value) {
  save_entry(context, config.file, config.name, key, value);
  servers.reload(config.name);
  const auto is_connecting = [&](const ServerConfig& other, const Status& status) {
    return other.name == config.name && status.state == State::Connecting;
  };
  servers.wait_while(is_connecting, config.timeout);
  return describe_server(*servers.find(config.name));
}

/// Empty if the user has changed their mind.
std::string act_on_server(const Context& context, Servers& servers, const std::string& action, const std::string& name,
                          const std::stop_token& stop) {
  const ServerPtr server = servers.find(name);
  if (action == "show") return describe_server(*server);
  if (action == "reconnect") return reconnect(context, server, stop);
  if (action == "login") return log_in(context, server, kMaxBrowserWait, stop);
  if (action == "logout") return log_out(context, server);
  if (action == "enable" || action == "disable") {
    return change_entry(context, servers, server->config(), "enabled", action == "enable");
  }
  if (action != "exposure") fail("usage: /mcp [show|reconnect|login|logout|enable|disable|exposure NAME]");
  const auto exposure =
      context.host.ui().select("How the model gets the tools of " + name, {"deferred", "direct", "hidden"});
  return exposure ? change_entry(context, servers, server->config(), "exposure", *exposure) : "";
}

std::vector<std::string> actions_for(const ServerConfig& config) {
  if (!config.enabled) return {"enable"};
  if (!config.uses_oauth()) return {"show", "reconnect", "exposure", "disable"};
  return {"show", "reconnect", "login", "logout", "exposure", "disable"};
}

std::string show_menu(const Context& context, Servers& servers, const std::stop_token& stop) {
  std::vector<std::string> lines;
  for (const ServerPtr& server : servers.all()) {
    const Status status = server->status();
    lines.push_back(
        fmt::format("{}: {}, tools: {}", server->config().name, name_of(status.state), status.catalog->tools.size()));
  }
  const std::optional<std::string> line = context.host.ui().select("MCP servers", lines);
  if (!line) return {};
  const std::string name = line->substr(0, line->find(':'));
  const auto action = context.host.ui().select("MCP server " + name, actions_for(servers.find(name)->config()));
  return action ? act_on_server(context, servers, *action, name, stop) : "";
}

}  // namespace

void run_slash_command(const Context& context, Servers& servers, const sdk::CommandRun& run) {
  const std::string_view typed = sdk::trim(run.arguments);
  const std::string action(typed.substr(0, typed.find(' ')));
  std::string name(sdk::trim(typed.substr(action.size())));
  if (name.empty() && servers.all().size() == 1) name = servers.all().front()->config().name;

  std::string report;
  if (!action.empty()) {
    report = act_on_server(context, servers, action, name, run.stop);
  } else if (context.host.info().mode == "interactive" && !servers.all().empty()) {
    report = show_menu(context, servers, run.stop);
  } else {
    servers.wait_for_all();
    report = describe_servers(servers);
  }
  if (!report.empty()) context.host.ui().notify(report);
}

std::vector<sdk::Commands::Suggestion> complete_slash_command(const Servers& servers, const std::string& prefix) {
  std::vector<sdk::Commands::Suggestion> suggestions;
  for (const ServerPtr& server : servers.all()) {
    for (const std::string& action : actions_for(server->config())) {
      std::string whole = action + ' ' + server->config().name;
      if (whole.starts_with(prefix) && whole != prefix) suggestions.push_back({std::move(whole)});
    }
  }
  return suggestions;
}

}  // namespace mcp
