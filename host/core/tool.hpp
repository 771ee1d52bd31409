#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "core/message.hpp"

namespace piso {

struct ToolSpec {
  std::string name;
  std::string description;
  RawJson parameters;                          ///< A JSON Schema of the arguments.
  std::string prompt_snippet;                  ///< Its line in the system prompt's list of tools.
  std::vector<std::string> prompt_guidelines;  ///< Rules that the system prompt has while the tool is active.
  bool sequential = false;                     ///< A reply that calls it has all its calls run one after another.

  bool operator==(const ToolSpec&) const = default;
};

struct ToolInvocation {
  std::string call_id;
  const Json& arguments;  ///< Already checked against the schema.
  std::stop_token stop;
  std::function<void(const ToolResult&)> report_progress;  ///< Each report replaces the one before. Never empty.
  std::string caller{};                                    ///< The plugin that runs the tool itself, if one does.
};

class Tool {
 public:
  virtual ~Tool() = default;

  virtual const ToolSpec& spec() const = 0;

  /// Rewrites argument shapes that models are known to send into the schema's, before they are checked.
  virtual void normalize(Json& /*arguments*/) const {}

  /// The calls of one reply may run at once, on several threads. An exception becomes an error result.
  virtual ToolResult execute(const ToolInvocation& invocation) = 0;
};

/// Returns the arguments in the shape of the tool's schema. Throws an Error that tells the model what is wrong.
Json checked_arguments(const Tool& tool, Json arguments);

using ToolPtr = std::shared_ptr<Tool>;
using Tools = std::vector<ToolPtr>;

}  // namespace piso
