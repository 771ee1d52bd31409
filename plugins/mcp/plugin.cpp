// A client of the Model Context Protocol. docs/mcp.md describes it for users.
//
// protocol/ speaks to one server over one connection, and oauth/ gets the token for it. servers/ keeps each configured
// server and what it offers. These run on the plugin's own threads and have their own locks. session/ turns the offers
// into the host's tools and commands, and commands/ is what the user types. These run only in handlers, under the
// plugin's lock, which they give up whenever they wait for a server.
#include "piso/plugin.hpp"

#include "mcp/commands/commands.hpp"
#include "mcp/session/prompts.hpp"
#include "mcp/session/toolset.hpp"

namespace mcp {

class Plugin {
 public:
  explicit Plugin(sdk::Host host) : context_{host, host.info(), workers_} {
    host.commands().add_subcommand(mcp_subcommand(context_));
    host.commands().add(
        "mcp", "Show and manage MCP servers", [this](const sdk::CommandRun& run) { run_command(run); },
        [this](const std::string& prefix) { return complete_slash_command(servers_, prefix); });
    host.on<sdk::event::SessionStart>([this](const sdk::event::SessionStart& start) { begin_session(start.reason()); });
  }
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;
  ~Plugin() { workers_.join(); }

 private:
  static constexpr Millis kMaxStartWait{10'000};
  static constexpr Millis kMaxUpdateWait{2000};

  void begin_session(std::string_view reason) {
    if (!std::exchange(is_started_, true)) start_servers();
    if (!is_subscribed_) return;
    toolset_.restore_loaded();
    has_waited_ = false;
    // A reload may come in the middle of a run, whose next request must have the same tools.
    if (reason == "reload" && !context_.host.session().is_idle()) prepare_run();
  }

  void start_servers() {
    is_turned_off_ = context_.host.commands().flag("no-mcp").has_value();
    if (is_turned_off_) return;
    servers_.load();
    if (servers_.all().empty() && servers_.errors().empty()) return;
    is_turned_off_ = is_turned_off_in_settings(context_);
    if (is_turned_off_) return servers_.close_all();
    if (!std::exchange(is_subscribed_, true)) subscribe();
    servers_.start_all();
    servers_.announce_problems();
  }

  /// Only once there are servers, so that a user who has none pays for no event.
  void subscribe() {
    const sdk::Host& host = context_.host;
    host.on<sdk::event::Input>([this](sdk::event::Input& input) { expand_early_prompt(input); });
    host.on<sdk::event::BeforeAgentStart>([this](auto&) { prepare_run(); });
    host.on<sdk::event::TurnEnd>([this](auto&) { prepare_turn(); });
    host.on<sdk::event::SessionTree>([this](auto&) { toolset_.restore_loaded(); });
    host.on<sdk::event::SessionShutdown>([this](const sdk::event::SessionShutdown& end) {
      if (end.reason() != "quit" && end.reason() != "reload") return;
      servers_.announce_problems();
      servers_.close_all();
      is_started_ = false;
    });
  }

  void prepare_run() {
    const auto is_awaited = [this](const ServerConfig& config, const Status& status) {
      return status.state == State::Connecting && toolset_.needs(config);
    };
    if (!std::exchange(has_waited_, true) && !servers_.wait_while(is_awaited, kMaxStartWait)) {
      for (const ServerPtr& server : servers_.all()) {
        if (!is_awaited(server->config(), server->status())) continue;
        context_.host.ui().warn(
            fmt::format("MCP server {}: it has not answered yet, so its tools will come later", server->config().name));
      }
    }
    prepare_turn();
  }

  void prepare_turn() {
    servers_.wait_while([](auto&, const Status& status) { return status.is_updating; }, kMaxUpdateWait);
    toolset_.publish();
    show_changes();
  }

  /// A prompt's command that is typed before its server has connected, as always with `-p`, arrives as input.
  void expand_early_prompt(sdk::event::Input& input) {
    const std::string text = input.text();
    if (input.from_plugin() || !text.starts_with("/mcp__")) return;
    const std::string command = text.substr(1, text.find_first_of(" \t\n") - 1);
    servers_.wait_for_all();
    show_changes();
    try {
      input.transform(prompts_.expand(command, text.substr(1 + command.size()), input.stop));
    } catch (const sdk::Error& error) {
      context_.host.ui().error(error.what());
      input.mark_handled();
    }
  }

  void run_command(const sdk::CommandRun& run) {
    if (is_turned_off_) fail("MCP is turned off, by --no-mcp or by -builtin:mcp in the settings");
    run_slash_command(context_, servers_, run);
    prompts_.publish();
  }

  /// From any thread.
  void note_change() {
    context_.host.after({}, [this] { show_changes(); });
  }

  void show_changes() {
    prompts_.publish();
    servers_.announce_problems();
  }

  Workers workers_;
  const Context context_;
  Servers servers_{context_, [this] { note_change(); }};
  Toolset toolset_{context_, servers_};
  PromptCommands prompts_{context_, servers_};
  bool is_started_ = false;
  bool is_turned_off_ = false;
  bool is_subscribed_ = false;
  bool has_waited_ = false;  ///< Only a session's first run waits for servers.
};

}  // namespace mcp

PISO_PLUGIN(mcp::Plugin, "1.1.0", "Gives the model the tools of MCP servers")
