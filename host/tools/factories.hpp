// One function for each built-in tool, each in the file of the tool's name.
#pragma once

#include "tools/builtin_tools.hpp"

namespace piso {

ToolPtr make_read_tool(const ToolScope& scope);
ToolPtr make_bash_tool(const ToolScope& scope, const std::shared_ptr<Shell>& shell);
ToolPtr make_edit_tool(const ToolScope& scope);
ToolPtr make_write_tool(const ToolScope& scope);
ToolPtr make_grep_tool(const ToolScope& scope);
ToolPtr make_find_tool(const ToolScope& scope);
ToolPtr make_ls_tool(const ToolScope& scope);

/// What the tool bash does, with a launcher in front of the shell.
ToolResult run_bash(Shell& shell, const ToolScope& scope, const ToolInvocation& call, const Launcher& launcher);

}  // namespace piso
