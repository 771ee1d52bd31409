// Messages as pi writes them in sessions and events. Reading is lenient: what is absent or unknown is left out.
#pragma once

#include <string_view>

#include "base/json_fwd.hpp"
#include "core/message.hpp"

namespace piso {

std::string_view name_of(StopReason reason);

Json to_json(const Block& block);
Json to_json(const Content& content);
Json to_json(const Usage& usage);
Json to_json(const ToolResult& result);
Json to_json(const Message& message);
Json to_json(const Messages& messages);

/// Takes a plain string as well as a list of blocks.
Content content_from_json(const Json& json);
std::vector<Image> images_from_json(const Json& json);
Usage usage_from_json(const Json& json);
ToolResult tool_result_from_json(const Json& json);
/// Null for a role that has no place in a request, such as pi's `system`.
MessagePtr message_from_json(const Json& json);
Messages messages_from_json(const Json& json);

}  // namespace piso
