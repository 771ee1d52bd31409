#include "base/json.hpp"
#include "base/text.hpp"
#include "tools/factories.hpp"
#include "tools/file_walk.hpp"
#include "tools/function_tool.hpp"
#include "tools/listing.hpp"
#include "tools/scope.hpp"

namespace piso {
namespace {

constexpr std::size_t kDefaultFindResults = 1000;

ToolSpec find_spec() {
  return {.name = "find",
          .description =
              "Find files and folders by a glob, at any depth, leaving out what git ignores. The paths that you "
              "get start at the folder searched.",
          .parameters = {R"({"type":"object","properties":{)"
                         R"("pattern":{"type":"string","description":"A glob such as *.md or src/**/*.{c,h}"},)"
                         R"("path":{"type":"string","description":"Where to search; by default the working folder"},)"
                         R"("limit":{"type":"number","description":"How many paths at most; by default 1000"}},)"
                         R"("required":["pattern"]})"},
          .prompt_snippet = "Find files by name"};
}

ToolResult run_find(const ToolScope& scope, const ToolInvocation& call) {
  const Path start = locate_search_start(scope, string_field(call.arguments, "path", "."));
  std::string pattern = required_string(call.arguments, "pattern");
  if (pattern.starts_with(start.native() + '/')) pattern.replace(0, start.native().size(), ".");
  const PathFilter filter(pattern);

  Listing listing({.items = "paths", .when_empty = "No files found", .limit_key = "resultLimitReached"},
                  count_argument(call.arguments, "limit", kDefaultFindResults));
  const auto consider = [&](const WalkEntry& entry) {
    throw_if_aborted(call.stop);
    if (filter.accepts(entry.parts)) {
      listing.add_item(join(entry.parts, "/") + (entry.type == fs::file_type::directory ? "/" : ""));
    }
    return !listing.overflowed();
  };
  walk_files(start, consider, {.ceiling = scope.root});
  return listing.result();
}

}  // namespace

ToolPtr make_find_tool(const ToolScope& scope) {
  return make_function_tool(find_spec(), std::bind_front(run_find, scope));
}

}  // namespace piso
