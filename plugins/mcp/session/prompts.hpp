// The servers' prompts, as slash commands.
#pragma once

#include "mcp/servers/servers.hpp"

namespace mcp {

/// Only the plugin's handlers may use it.
class PromptCommands {
 public:
  PromptCommands(const Context& context, const Servers& servers) : context_(context), servers_(servers) {}

  /// Brings the host's commands up to date.
  void publish();
  /// The message that a command stands for. Throws an Error if there is no such command, or an argument is missing.
  std::string expand(const std::string& command, std::string_view arguments, const std::stop_token& stop) const;

 private:
  struct Entry {
    ServerPtr server;
    ServerPrompt prompt;
  };

  const Context& context_;
  const Servers& servers_;
  std::map<std::string, Entry> entries_;
};

}  // namespace mcp
