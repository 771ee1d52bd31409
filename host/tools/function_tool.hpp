// What the built-in tools have in common.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "core/tool.hpp"

namespace piso {

using ToolFunction = std::function<ToolResult(const ToolInvocation&)>;

ToolPtr make_function_tool(ToolSpec spec, ToolFunction execute, void (*normalize)(Json&) = nullptr);

/// pi's schemas type counts as `number`, so any number can arrive. One below 1 gives `fallback`.
std::size_t count_argument(const Json& arguments, std::string_view key, std::size_t fallback);

void throw_if_aborted(const std::stop_token& stop);

}  // namespace piso
