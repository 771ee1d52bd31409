#pragma once

#include <string_view>
#include <vector>

#include "base/json_fwd.hpp"
#include "core/events.hpp"

namespace piso {

/// `{"type": name, ...}` with pi's field names, for plugins and for the JSON stream alike.
Json to_json(const Event& event);
Json to_json(const CompactionResult& result);

/// The events that a plugin may subscribe to.
std::vector<std::string_view> plugin_event_names();

}  // namespace piso
