// Which of the offered tools the model has. A change to them costs the provider's cache, so they have a fixed order,
// whichever server connects first: `tool_search`, the direct ones, then those that were loaded, oldest first.
#pragma once

#include "mcp/session/offers.hpp"

namespace mcp {

/// Only the plugin's handlers may use it.
class Toolset {
 public:
  Toolset(const Context& context, const Servers& servers) : context_(context), servers_(servers) {}

  /// Reads from the current branch which tools have been loaded.
  void restore_loaded();
  /// Whether the next request would declare a tool of that server.
  bool needs(const ServerConfig& server) const;
  /// Brings the host's tools and the prompt up to date. Call it only while no request is being put together.
  void publish();

 private:
  std::vector<Offer> offers() const;
  std::vector<sdk::Tool> wanted_tools() const;
  std::string prompt_section() const;
  sdk::Tool search_tool();
  sdk::ToolOutput search(const sdk::ToolRun& run);
  bool has_deferred() const;
  bool is_active(const std::string& tool) const;

  const Context& context_;
  const Servers& servers_;
  std::vector<std::string> loaded_;
  std::vector<sdk::Tool> declared_;
  std::string section_;
};

}  // namespace mcp
