#pragma once

#include <optional>
#include <string_view>

#include "providers/reply/reply_builder.hpp"

namespace piso {

/// Reads the reason for which a reply in chat completions or Gemini's format ended. Throws a ProviderFailure for one
/// that tells of a failure, and has no value for one that is unknown.
std::optional<Ending> ending_for(std::string_view reason);

ProviderFailure stopped_by_server(Remedy remedy, std::string_view reason);

}  // namespace piso
