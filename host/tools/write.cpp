#include <fmt/core.h>

#include "base/json.hpp"
#include "tools/factories.hpp"
#include "tools/function_tool.hpp"
#include "tools/save_file.hpp"
#include "tools/scope.hpp"

namespace piso {
namespace {

ToolSpec write_spec() {
  return {.name = "write",
          .description = "Create a file, or replace all of its content. Missing folders are created.",
          .parameters = {R"({"type":"object","properties":{)"
                         R"("path":{"type":"string","description":"The file, absolute or from the working folder"},)"
                         R"("content":{"type":"string","description":"Everything that the file is to hold"}},)"
                         R"("required":["path","content"]})"},
          .prompt_snippet = "Create a file or replace it whole",
          .prompt_guidelines = {"Keep write for new files and complete rewrites."}};
}

ToolResult run_write(const ToolScope& scope, const ToolInvocation& call) {
  const std::string typed = required_string(call.arguments, "path");
  const std::string content = required_string(call.arguments, "content");
  const auto lock = lock_file_changes();
  throw_if_aborted(call.stop);
  save_file(locate_new_file(scope, typed), content);
  return ToolResult::text(fmt::format("Wrote {} bytes to {}", content.size(), typed));
}

}  // namespace

ToolPtr make_write_tool(const ToolScope& scope) {
  return make_function_tool(write_spec(), std::bind_front(run_write, scope));
}

}  // namespace piso
