// Asks before a risky shell command runs. Where nobody can answer, the command is refused.
#include <algorithm>
#include <array>

#include <piso/plugin.hpp>

using namespace piso::sdk;

struct PermissionGate {
  explicit PermissionGate(Host host) {
    host.on<event::ToolCall>([ui = host.ui()](event::ToolCall& call) {
      constexpr std::array kRisky{"rm -r", "rm -fr", "sudo ", "push --force", "reset --hard"};
      const std::string command = call.input()["command"].string();
      const auto is_in_command = [&](const char* words) { return command.find(words) != std::string::npos; };
      if (call.tool_name() != "bash" || std::ranges::none_of(kRisky, is_in_command)) return;
      if (!ui.confirm("Run this command?", command)) call.block("The user has not allowed this command.");
    });
  }
};

PISO_PLUGIN(PermissionGate, "1.0.0", "Asks before risky shell commands")
