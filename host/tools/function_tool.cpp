#include "tools/function_tool.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"

namespace piso {
namespace {

class FunctionTool final : public Tool {
 public:
  FunctionTool(ToolSpec spec, ToolFunction execute, void (*normalize)(Json&))
      : spec_(std::move(spec)), execute_(std::move(execute)), normalize_(normalize) {}

  const ToolSpec& spec() const override { return spec_; }

  void normalize(Json& arguments) const override {
    if (normalize_ != nullptr) normalize_(arguments);
  }

  ToolResult execute(const ToolInvocation& invocation) override { return execute_(invocation); }

 private:
  ToolSpec spec_;
  ToolFunction execute_;
  void (*normalize_)(Json&);
};

}  // namespace

ToolPtr make_function_tool(ToolSpec spec, ToolFunction execute, void (*normalize)(Json&)) {
  return std::make_shared<FunctionTool>(std::move(spec), std::move(execute), normalize);
}

std::size_t count_argument(const Json& arguments, std::string_view key, std::size_t fallback) {
  const double value = number_field(arguments, key);
  return value >= 1 ? static_cast<std::size_t>(std::min(value, 1e12)) : fallback;
}

void throw_if_aborted(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Error("Aborted");
}

}  // namespace piso
