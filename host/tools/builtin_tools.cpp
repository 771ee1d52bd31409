#include "tools/builtin_tools.hpp"

#include "tools/factories.hpp"

namespace piso {

Tools make_builtin_tools(const ToolScope& scope, const std::shared_ptr<Shell>& shell) {
  return {make_read_tool(scope), make_bash_tool(scope, shell), make_edit_tool(scope), make_write_tool(scope),
          make_grep_tool(scope), make_find_tool(scope),        make_ls_tool(scope)};
}

}  // namespace piso
