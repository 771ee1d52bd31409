// The built-in tools behind a plugin's launcher. The launcher of bash goes in front of the shell. A file tool has no
// program, so another piso is started behind the launcher to run that one call. Whatever the launcher enforces thus
// holds for all the tools alike, and the kernel enforces it, not a check of paths that a link could outrun.
#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/events.hpp"
#include "tools/builtin_tools.hpp"

namespace piso {

/// As its only argument, this makes piso run the tool call that it reads from its standard input.
inline constexpr std::string_view kToolCallFlag = "--run-launched-tool";

struct LaunchGate {
  std::function<bool()> has_handlers;
  std::function<event::ToolLaunchGate(event::ToolLaunchGate, const std::stop_token&)> ask;
};

/// Like make_builtin_tools, but each call passes the gate.
Tools make_gated_tools(const ToolScope& scope, const std::shared_ptr<Shell>& shell, const LaunchGate& gate);

/// In the piso that was started with kToolCallFlag: runs the call, and returns its result for the standard output.
std::string answer_tool_call(std::string_view request, const std::stop_token& stop);

}  // namespace piso
