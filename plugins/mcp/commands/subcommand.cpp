#include <algorithm>
#include <span>

#include <unistd.h>

#include "mcp/commands/actions.hpp"
#include "mcp/commands/commands.hpp"

namespace mcp {
namespace {

constexpr const char* kSubcommandUsage =
    "add NAME -- COMMAND [ARGUMENT...] | add NAME --url URL | list | remove NAME | login NAME | logout NAME";

/// The object that the uses of a flag such as `--env KEY=VALUE` make; null if there are none.
Json pairs_of(const sdk::SubcommandRun& run, const std::string& flag) {
  Json pairs;
  for (const std::string& value : run.flag_values(flag)) {
    const std::size_t equals = value.find('=');
    if (equals == 0 || equals == value.npos) fail("--{} takes KEY=VALUE", flag);
    pairs = pairs.with(value.substr(0, equals), value.substr(equals + 1));
  }
  return pairs;
}

std::optional<double> number_flag(const sdk::SubcommandRun& run, std::string_view flag) {
  const std::optional<std::string> text = run.flag(flag);
  if (!text) return std::nullopt;
  double number = 0;
  const char* const end = text->data() + text->size();
  const bool is_valid = std::from_chars(text->data(), end, number).ptr == end && number > 0 && number < 1e6;
  if (!is_valid) {
    fail("--{} takes a number above 0 and below a million", flag);
  }
  return number;
}

/// Null if no member has a value.
Json given_members(std::vector<Json::Member> members) {
  std::erase_if(members, [](const Json::Member& member) { return member.value.is_null(); });
  return members.empty() ? Json() : Json::object(members);
}

Json entry_of_flags(const sdk::SubcommandRun& run) {
  const std::span<const std::string> command = std::span(run.arguments).subspan(2);
  Json headers = pairs_of(run, "header");
  if (const auto variable = run.flag("bearer-token-env-var")) {
    headers = headers.with("Authorization", "Bearer ${" + *variable + '}');
  }
  const Json oauth = given_members({{"clientId", run.flag("oauth-client-id")},
                                    {"clientSecret", run.flag("oauth-client-secret")},
                                    {"callbackPort", number_flag(run, "oauth-callback-port")},
                                    {"clientName", run.flag("oauth-client-name")},
                                    {"clientRegistration", run.flag("oauth-client-registration")}});
  if (command.empty() != run.flag("url").has_value()) fail("give either --url URL, or -- and then a command");
  if (command.empty() && (run.flag("env") || run.flag("cwd"))) fail("--env and --cwd are for a command, not for --url");
  if (!command.empty() && (headers || oauth)) fail("headers and OAuth are for --url, not for a command");
  return given_members({{"command", command.empty() ? Json() : Json(command.front())},
                        {"args", command.size() > 1 ? Json(std::vector(command.begin() + 1, command.end())) : Json()},
                        {"env", pairs_of(run, "env")},
                        {"cwd", run.flag("cwd")},
                        {"url", run.flag("url")},
                        {"headers", headers},
                        {"oauth", oauth},
                        {"timeout", number_flag(run, "timeout")},
                        {"exposure", run.flag("exposure")},
                        {"description", run.flag("description")}});
}

bool file_has_server(const Context& context, bool of_project, const std::string& name) {
  return context.host.read_json_file(config_file(context.info, of_project))["mcpServers"].contains(name);
}

std::string add_server(const Context& context, const sdk::SubcommandRun& run) {
  const std::string& name = run.arguments[1];
  const bool is_local = run.flag("local").has_value();
  const std::string file = config_file(context.info, is_local);
  const Json entry = entry_of_flags(run);
  parse_entry(name, entry, is_local);
  const bool replaces = file_has_server(context, is_local, name);
  save_entry(context, file, name, "", entry);
  return fmt::format("{} {} in {}. {}", replaces ? "Replaced" : "Added", name, file,
                     is_local && !context.info.project_trusted ? "It starts once this project is trusted."
                                                               : "`piso mcp list` tries it.");
}

std::string remove_server(const Context& context, const sdk::SubcommandRun& run) {
  const std::string& name = run.arguments[1];
  const bool is_local = run.flag("local").has_value();
  const std::string file = config_file(context.info, is_local);
  if (!file_has_server(context, is_local, name)) {
    const bool is_in_project = !is_local && file_has_server(context, true, name);
    fail("{} has no server {}{}", file, shown(name), is_in_project ? "; this project has, so add -l" : "");
  }
  save_entry(context, file, name, "", {});
  return fmt::format("Removed {} from {}.", shown(name), file);
}

int list_servers(const Context& context, const Servers& servers, const sdk::SubcommandRun& run) {
  servers.start_all();
  servers.wait_for_all();
  run.print((run.flag("json") ? servers_json(servers).pretty() : describe_servers(servers)) + '\n');
  const std::string project_file = config_file(context.info, true);
  if (!context.info.project_trusted && access(project_file.c_str(), F_OK) == 0) {
    run.print_error(fmt::format("{} is not read, since this project is not trusted.\n", project_file));
  }
  const auto is_connected_or_disabled = [](const ServerPtr& server) {
    return !server->config().enabled || server->status().state == State::Connected;
  };
  return servers.errors().empty() && std::ranges::all_of(servers.all(), is_connected_or_disabled) ? 0 : 1;
}

int run_action(const Context& context, const Servers& servers, const sdk::SubcommandRun& run) {
  constexpr double kUsualLoginSeconds = 300;
  const std::size_t count = run.arguments.size();
  const std::string action = count == 0 ? "" : run.arguments[0];
  if (action == "list" && count == 1) return list_servers(context, servers, run);
  std::string report;
  if (action == "add" && count >= 2) {
    report = add_server(context, run);
  } else if (action == "remove" && count == 2) {
    report = remove_server(context, run);
  } else if (action == "login" && count == 2) {
    const Millis max_wait(static_cast<std::int64_t>(number_flag(run, "timeout").value_or(kUsualLoginSeconds) * 1000));
    report = log_in(context, servers.find(run.arguments[1]), max_wait, run.stop);
  } else if (action == "logout" && count == 2) {
    report = log_out(context, servers.find(run.arguments[1]));
  } else {
    fail("usage: piso mcp {}", kSubcommandUsage);
  }
  run.print(report + '\n');
  return 0;
}

}  // namespace

sdk::Subcommand mcp_subcommand(const Context& context) {
  return {.name = "mcp",
          .description = "Add, list, remove or sign in to MCP servers",
          .usage = kSubcommandUsage,
          .flags = {{"local", "(-l) In this project's .pi/mcp.json"},
                    {"env", "KEY=VALUE for the command (repeatable)", true},
                    {"cwd", "The command's folder", true},
                    {"url", "The address of a remote server", true},
                    {"header", "KEY=VALUE for each request (repeatable)", true},
                    {"bearer-token-env-var", "The variable that holds a token", true},
                    {"oauth-client-id", "A client that is registered already", true},
                    {"oauth-client-secret", "Its secret", true},
                    {"oauth-callback-port", "The port that the browser comes back to", true},
                    {"oauth-client-name", "The name to register under", true},
                    {"oauth-client-registration", "auto, dcr or cimd", true},
                    {"exposure", "deferred, direct or hidden", true},
                    {"description", "One line for the model on what the server is for", true},
                    {"timeout", "Seconds for each request; with login, for the browser", true},
                    {"json", "With list: answer in JSON"}},
          .run = [&context](const sdk::SubcommandRun& run) {
            Servers servers(context, [] {});
            servers.load();
            const int code = run_action(context, servers, run);
            servers.close_all();
            return code;
          }};
}

}  // namespace mcp
