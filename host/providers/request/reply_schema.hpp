// The JSON Schema of a reply, in the forms that services accept. The order of its properties is always kept, since a
// model writes them in that order.
#pragma once

#include <optional>

#include "base/json_fwd.hpp"

namespace piso {

/// The schema for OpenAI's strict mode, with every object closed to other properties. There is no value if the schema
/// says what that mode cannot, as it does when a property is optional.
std::optional<Json> strict_schema(const RawJson& schema);

/// The `{name, strict, schema}` that both of OpenAI's formats take.
Json openai_schema_format(const RawJson& schema);

/// Anthropic refuses open objects and bounds on values, so objects are closed and bounds move into the description.
Json anthropic_schema(const RawJson& schema);

}  // namespace piso
