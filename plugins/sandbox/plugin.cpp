// Confines the built-in tools with bubblewrap. Every use of one passes the gate `tool_launch`, where it gets bubblewrap
// as its launcher. A sandbox that cannot be set up refuses every call, and so does the gate if this plugin dies.
#include <optional>

#include <fmt/core.h>
#include <piso/plugin.hpp>
#include <piso/text.hpp>

#include "sandbox.hpp"

namespace sandbox {
namespace {

using namespace piso::sdk;

constexpr std::size_t kShortCommandBytes = 120;

class SandboxPlugin {
 public:
  explicit SandboxPlugin(Host host) : host_(host), info_(host.info()) {
    try {
      sandbox_.emplace(host);
    } catch (const std::exception& error) {
      failure_ = fmt::format("The sandbox cannot start, so no command or file tool will run: {}.", error.what());
    }
    host.on<event::ToolLaunch>([this](event::ToolLaunch& launch) { admit(launch); });
    host.on<event::SessionStart>([this](event::SessionStart&) { show_state(); });
    if (!sandbox_) return;

    host.on<event::ToolExecutionEnd>([this](event::ToolExecutionEnd&) { check_repositories(); });
    host.on<event::SessionShutdown>([this](event::SessionShutdown&) { check_repositories(); });
    host.session().set_prompt_section("sandbox", prompt_section(sandbox_->has_network()));
    host.tools().add({.name = "bash_outside_sandbox",
                      .description =
                          "Ask the user to let one shell command run outside the sandbox. Use it only for a command "
                          "that the task needs and that the sandbox forbids.",
                      .parameters = Json::parse(R"({"type":"object","required":["command","reason"],"properties":{
           "command":{"type":"string","description":"The command line"},
           "reason":{"type":"string","description":"Why it cannot run inside, in one sentence for the user"},
           "timeout":{"type":"number","description":"Seconds until it is ended; by default never"}}})"),
                      .prompt_snippet = "Ask the user to run one command outside the sandbox",
                      .run = [this](const ToolRun& run) { return run_outside(run); },
                      .sequential = true});
  }

 private:
  static std::string prompt_section(bool has_network) {
    return fmt::format(
        "Your tools run in a sandbox. They can change only the project and /tmp, and not git's hooks and config or "
        ".pi/. Keys and secret folders are hidden. A command cannot see the processes of another. {}",
        has_network ? "The network is open."
                    : "There is no network, and each command has its own localhost, so start a server and its client "
                      "in one command.");
  }

  void admit(event::ToolLaunch& launch) const {
    if (launch.caller() == info_.plugin) return;  // The user has allowed it, in run_outside.
    // piso itself confines a tool to its root. One inside the agent dir is where a plugin keeps its own data.
    const Path root = launch.root();
    if (!root.empty() && is_within(real_path(root).parent_path(), real_path(info_.agent_dir))) return;
    if (!sandbox_) return launch.block(failure_ + " Stop, and tell the user.");
    sandbox_->confine(launch);
  }

  void check_repositories() const {
    if (sandbox_) sandbox_->check_repositories();
  }

  void show_state() const {
    if (!sandbox_) host_.ui().error(failure_);
    host_.ui().set_status("sandbox", !sandbox_                 ? "sandbox broken"
                                     : sandbox_->has_network() ? "sandbox with network"
                                                               : "sandbox");
  }

  ToolOutput run_outside(const ToolRun& run) const {
    const std::string command = run.arguments["command"].string();
    if (!host_.ui().is_interactive()) {
      return ToolOutput::error(
          "Refused: only the user can let a command leave the sandbox, and no user is here to ask.");
    }
    if (strip_controls(command) != command || contains(command, "\r")) {
      return ToolOutput::error(
          "Refused: the command has control characters, so the user could not read what would run.");
    }
    const std::string question =
        fmt::format("{}\n\nThe model says: {}", command, one_line(run.arguments["reason"].string(), 300));
    // A dialog cuts a long text short. "No" comes first, so that an Enter that was meant for the editor allows nothing.
    if (command.size() > kShortCommandBytes || contains(command, "\n"))
      host_.ui().warn("The whole command is:\n" + command);
    if (host_.ui().select("Run this outside the sandbox?\n" + question, {"No", "Yes"}) != "Yes") {
      return ToolOutput::error("The user did not let this command leave the sandbox. Do not ask for it again.");
    }
    const Json arguments{{"command", command}, {"timeout", run.arguments["timeout"].number()}};
    return host_.tools().run_builtin("bash", arguments);
  }

  Host host_;
  HostInfo info_;
  std::optional<Sandbox> sandbox_;
  std::string failure_;  ///< Why there is no sandbox.
};

}  // namespace
}  // namespace sandbox

PISO_PLUGIN(sandbox::SandboxPlugin, "1.1.0", "Confines the agent's commands and file tools to the project")
