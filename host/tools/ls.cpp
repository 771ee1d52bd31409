#include "base/json.hpp"
#include "tools/factories.hpp"
#include "tools/file_walk.hpp"
#include "tools/function_tool.hpp"
#include "tools/listing.hpp"
#include "tools/scope.hpp"

namespace piso {
namespace {

constexpr std::size_t kDefaultLsEntries = 500;

ToolSpec ls_spec() {
  return {.name = "ls",
          .description = "List a folder in alphabetical order, hidden files included. Folders end in a slash.",
          .parameters = {R"({"type":"object","properties":{)"
                         R"("path":{"type":"string","description":"The folder; by default the working folder"},)"
                         R"("limit":{"type":"number","description":"How many entries at most; by default 500"}}})"},
          .prompt_snippet = "List a folder"};
}

ToolResult run_ls(const ToolScope& scope, const ToolInvocation& call) {
  const Path folder = locate(scope, string_field(call.arguments, "path", "."));
  const bool confined = !scope.root.empty();
  Listing listing({.items = "entries", .when_empty = "(empty folder)", .limit_key = "entryLimitReached"},
                  count_argument(call.arguments, "limit", kDefaultLsEntries));
  for (const auto& [name, type] : list_folder(folder)) {
    if (confined && name == ".git") continue;
    std::error_code ignored;
    const bool links_to_folder =
        type == fs::file_type::symlink && !confined && fs::is_directory(folder / name, ignored);
    listing.add_item(type == fs::file_type::directory || links_to_folder ? name + '/' : name);
    if (listing.overflowed()) break;
  }
  return listing.result();
}

}  // namespace

ToolPtr make_ls_tool(const ToolScope& scope) { return make_function_tool(ls_spec(), std::bind_front(run_ls, scope)); }

}  // namespace piso
