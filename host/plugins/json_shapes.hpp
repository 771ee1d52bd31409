// The JSON shapes that only plugins use.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/process.hpp"
#include "core/model.hpp"
#include "core/ui.hpp"

namespace piso::plugins {

/// Empty if the field is absent. Throws an Error that names `key` if it is no list of strings.
std::vector<std::string> strings_field(const Json& object, std::string_view key);
/// No value if the field is absent or not above 0.
std::optional<Millis> duration_field(const Json& object, std::string_view key);
Environment environment_from_json(const Json& json);

CustomMessage custom_message_from_json(const Json& json);
/// A line is a string or a list of spans, and a span a string or an object. Control characters are removed.
StyledLines lines_from_json(const Json& json);
ToolSpec tool_spec_from_json(const Json& json);
Json tool_spec_json(const ToolSpec& spec);
Json request_json(const ModelRequest& request);

}  // namespace piso::plugins
